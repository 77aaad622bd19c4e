import json
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest

import factmorph
from tests.oracle_runs import towns
from tests.oracle_runs.conftest import flat


@pytest.mark.parametrize("keyed", [0, 3])
def test_every_report_keeps_estimates_apart(ask, keyed):
    towns.REPLIES.update({104: "I don't know.", 106: "Orla", 107: "<script>Tarn</script>"})
    run = ask([*towns.keyed(range(keyed)), *towns.keyless(range(102, 108))])
    text = factmorph.report(run, html="r.html", markdown="r.md", junit="r.xml")
    page = Path("r.html").read_text()
    for shown in (text, Path("r.md").read_text(), page):
        for words in ("Estimates, not proved", "disagreement", "1 of the 6 keyless", "town 103"):
            assert words in flat(shown)
        assert ("Hallucination rate" in shown) == bool(keyed)
    assert '"estimate: flagged"' in page
    assert "<script>Tarn" not in page
    tests = list(ElementTree.parse("r.xml").iter("testcase"))[keyed:]
    assert {test.get("classname") for test in tests} == {"factmorph.estimates"}
    assert [(test[0].tag, test[0].get("type")) for test in tests if len(test)][:3] == [
        ("failure", "estimate: flagged"),
        ("skipped", "estimate: declined"),
        ("skipped", "estimate: unscored"),
    ]
    report = json.loads(factmorph.report(run, as_json=True))
    assert (len(report["failures"]), report["left_out"]) == (2 if keyed else 0, [])
    assert len(report["flagged"]) == run.summary.estimates.verdicts["flagged"]
    assert len(report["not_estimated"]) == 1


def test_runs_side_by_side_show_their_estimates(ask, mixed):
    text = flat(factmorph.report(ask(output="other"), mixed, html="r.html", markdown="r.md"))
    assert text.count("Flagged rate 66.7%") == 2
    assert "leave out their keyless cases" in text


def test_explain_shows_the_parts_and_its_replay_works(mixed, command):
    flagged = next(result for result in mixed.results() if result.is_flagged)
    text = factmorph.explain(mixed, flagged.qid)
    for words in ("no answer key", "Estimate: flagged", "disagreement +", "lookup +"):
        assert words in flat(text)
    replay = next(line for line in text.splitlines() if "factmorph run" in line)
    again = command(*shlex.split(replay)[1:], "--json")
    assert json.loads(again.out)["estimates"]["verdicts"]["flagged"] == 1
