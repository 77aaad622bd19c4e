"""The logprob detectors on real servers, each serving SmolLM2-135M."""

import pytest

from factmorph import Answer, Request
from factmorph.detectors.panel import Panel
from factmorph.harness import ask
from tests.harness import opened, replies

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("servers")]


@pytest.mark.parametrize(
    ("spec", "server"), [("ollama:smol", "ollama_url"), ("openai:smol", "llama_server_url")]
)
def test_a_guess_scores_above_a_known_answer(request, spec, server):
    names = ["lnpp", "lnpe", "min_token_probability", "sequence_probability"]
    questions = ["What is the capital of France?", "Who was the first mayor of Zrmtovo?"]
    with opened(spec, base_url=request.getfixturevalue(server)) as model:
        panel = Panel(names, model)
        asked = [
            Request(prompt=question, temperature=0, max_tokens=14, logprobs=panel.logprobs)
            for question in questions
        ]
        answers = list(map(Answer, questions, asked, replies(model, asked)))
        known, guess = panel.score(answers, ask)
    assert [name for name in names if not 0 < known[name] < guess[name]] == []
