import pytest

import factmorph
from factmorph import InvalidInput, Judging

HANDOVER = "That is one for our human team."


@pytest.fixture
def suite(tmp_path):
    rows = (f"What is the price of Osprey {n}?,No such product,nonexistent" for n in range(6))
    path = tmp_path / "questions.csv"
    path.write_text("\n".join(["question,answer,unanswerable", *rows]))
    return path


def test_an_unknown_refusal_is_pointed_out_and_a_named_one_is_correct(suite, tmp_path):
    run = factmorph.run(suite, model=lambda _: HANDOVER, output=tmp_path / "run")
    assert run.summary.accuracy == 0
    assert (run.summary.stock_reply.text, run.summary.stock_reply.families) == (HANDOVER, 6)
    assert "--refusal" in factmorph.gate(run, min_accuracy=0).broken
    other = Judging(refusals=["our human team"])
    run = factmorph.judge(run, judging=other).run
    baseline = factmorph.save_baseline(run.path, output=tmp_path / "baseline.json")

    judging = Judging(refusals=["one for our human team"])
    named = factmorph.run(suite, model=lambda _: HANDOVER, output=tmp_path / "new", judging=judging)
    assert (named.summary.accuracy, named.summary.stock_reply) == (1, None)
    # The phrase, not the model, has changed. So old replies are read again, or there is no result.
    outcome = factmorph.gate(named.path, baseline=run.path)
    assert any("judged again" in warning for warning in outcome.warnings)
    with pytest.raises(InvalidInput, match="could be the reader's"):
        factmorph.gate(named.path, baseline=baseline)


def test_the_replay_command_names_the_phrases(suite, tmp_path):
    judging = Judging(refusals=["our human team", "ask a colleague"])
    run = factmorph.run(suite, model=lambda _: HANDOVER, output=tmp_path / "run", judging=judging)
    shown = factmorph.explain(run, next(run.cases()).qid)
    assert "--refusal 'ask a colleague' --refusal 'our human team'" in shown


def test_judging_again_keeps_the_phrases_and_adds_new_ones(suite, tmp_path, command):
    judging = Judging(refusals=["our human team"])
    run = factmorph.run(suite, model=lambda _: HANDOVER, output=tmp_path / "run", judging=judging)
    assert "no verdict changed" in " ".join(command("judge", run.path).out.split())

    (tmp_path / "pyproject.toml").write_text('[tool.factmorph]\nrefusal = ["call us"]')
    assert command("judge", run.path).code == 0
    assert command("judge", run.path, "--refusal", "ask a colleague").code == 0
    again = factmorph.judge(run).run
    assert again.info.reader.refusals == ("ask a colleague", "call us", "our human team")
    assert again.summary.accuracy == 1


def test_a_phrase_without_words_is_refused():
    with pytest.raises(InvalidInput, match="needs a word"):
        Judging(refusals=["..."])
