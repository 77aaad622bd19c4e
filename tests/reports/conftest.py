"""Runs of one suite of 12 families and 48 cases, unless a fixture says otherwise."""

from itertools import cycle

import pytest

from factmorph.api import running
from factmorph.records.cases import Case, Proof
from factmorph.records.diagnoses import Diagnosis, ReasonCheck
from factmorph.runs.folder import INFO, load_run
from factmorph.settings.asking import Limits, Prompting
from tests.reports.sample_runs import HOSTILE, amended, run_of, suite, wrong, wrong_in

CASES = suite(12)


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("runs")


@pytest.fixture(scope="session")
def before(folder):
    return run_of(CASES, wrong_in(0, 2), folder / "before")


@pytest.fixture(scope="session")
def after(folder):
    """Against `before`: family 0 is mended, and families 3, 4 and 8 are newly wrong."""
    prompting = Prompting(template="{question}\nBe brief.")
    return run_of(CASES, wrong_in(2, 3, 4, 8), folder / "after", prompting=prompting)


@pytest.fixture(scope="session")
def outage(folder):
    """One wrong reply, and four calls that failed."""

    def reply(case):
        if case.family == "family-11":
            raise ConnectionError("the index is down")
        return wrong_in(2)(case)

    return run_of(CASES, reply, folder / "outage", limits=Limits(retries=0))


@pytest.fixture(scope="session")
def truncated(folder):
    """One wrong reply, and four that were cut off."""
    cut = {"verdict": "truncated", "reply": "", "read": None, "why": "It ran out of tokens."}
    run = run_of(CASES, wrong_in(2), folder / "truncated")
    return amended(run, lambda case: cut if case.family == "family-11" else {})


@pytest.fixture(scope="session")
def diagnosed(folder):
    diagnosis = Diagnosis(
        cause="missing_fact",
        explanation="It does not know where the shire is.",
        smallest_question="Is Shire 2 in Land 2?",
    )
    reasons = ReasonCheck(outcome="knowledge_error", explanation="It cites the wrong shire.")
    found = {
        "Is Town 2 in Land 2?": {"diagnosis": diagnosis},
        "Is Town 5 in Land 5?": {"reasons": reasons},
    }
    run = run_of(CASES, wrong_in(2, 3), folder / "diagnosed")
    return amended(run, lambda case: found.get(case.question, {}))


@pytest.fixture(scope="session")
def unstable(folder):
    """Three repeats, of which the first case gets one wrong."""
    replies = cycle([CASES[0].answer, wrong(CASES[0]), CASES[0].answer])
    return run_of(
        CASES,
        lambda case: next(replies) if case == CASES[0] else case.answer,
        folder / "unstable",
        prompting=Prompting(repeats=3),
    )


@pytest.fixture(scope="session")
def hostile(folder):
    """A failure for each hostile text, with that text in every field that comes from outside."""
    cases = [
        Case(
            qid=f"{number} {text}",
            question=f"{text}?",
            answer=f"Kyoto {text}",
            category=text,
            reasoning=text,
            proof=Proof(rule=text, fact=("a", "b", "c"), statement=text),
        )
        for number, text in enumerate(HOSTILE)
    ]

    def everywhere(case):
        text = case.category
        diagnosis = Diagnosis(cause="bias", explanation=text, smallest_question=text)
        fields = dict.fromkeys(("reply", "thinking", "read", "why"), text)
        return {"verdict": "hallucinated", "diagnosis": diagnosis, **fields}

    run = run_of(cases, lambda case: case.category, folder / "[a](b) & c's run")
    settings = run.info.settings.model_copy(
        update=dict.fromkeys(("model", "system"), "".join(HOSTILE))
    )
    info = run.info.model_copy(update={"settings": settings})
    (run.path / INFO).write_text(info.model_dump_json(), encoding="utf-8")
    return amended(load_run(run.path), everywhere)


@pytest.fixture(scope="session")
def wrong_choice(folder):
    refutations = [
        Proof(rule="exclusion", fact=("Kyoto", "in", land), statement=f"Kyoto is not in {land}.")
        for land in ("Peru", "Chad")
    ]
    options = ("Peru", "Japan", "Chad")
    case = Case(question="Where is Kyoto?", answer="B", options=options, refutations=refutations)
    return running.run([case], model=lambda prompt: "C", output=folder / "choice")
