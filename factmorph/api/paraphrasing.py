"""Rewording a question."""

from collections.abc import Iterable

from factmorph.encoders.entailment import EntailmentModel
from factmorph.errors import InvalidInput
from factmorph.generators.paraphrasing import Paraphraser
from factmorph.harness.calls import Calls, SecondModel
from factmorph.records.suites import Paraphrases
from factmorph.settings.asking import DEFAULT_NLI_MODEL, ModelOptions


def paraphrase(
    question: str,
    model: SecondModel,
    *,
    n: int = 5,
    entities: Iterable[str] = (),
    options: ModelOptions | None = None,
    nli: str = DEFAULT_NLI_MODEL,
    seed: int = 0,
) -> Paraphrases:
    """Up to `n` rewrites that keep the question's entities, polarity and meaning.

    Capitalised words and numbers count as entities; `entities` names more.
    """
    if n < 1 or not question.strip():
        raise InvalidInput("paraphrase needs a question, and an n of 1 or more.")
    names = [entities] if isinstance(entities, str) else list(entities)
    with Calls() as calls:
        caller = calls.to(model, options, trial=True, may_be_silent=True)
        return Paraphraser(caller, EntailmentModel(nli), seed).rewrite(question.strip(), n, names)
