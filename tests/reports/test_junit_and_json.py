import json
from xml.etree.ElementTree import fromstring

from factmorph.api.reporting import report
from tests.reports.sample_runs import HOSTILE, amended, family, run_of, suite


def junit(*runs):
    return fromstring(report(*runs, junit="-").encode())


def counts(root):
    [suite] = root
    assert root.attrib.items() - suite.attrib.items() == {("name", "factmorph")}
    return [int(suite.get(name)) for name in ("tests", "failures", "errors", "skipped")]


def test_junit_has_a_test_for_each_reply_and_proofs_in_its_failures(after):
    root = junit(after)
    assert counts(root) == [48, 4, 0, 0]
    test = root.find(".//testcase[failure]")
    assert test.get("classname") == "factmorph.geography.transitive"
    assert test.get("name") == f"[{family(2)[0].qid}] Is Town 2 in Land 2?"
    assert test.find("failure").get("type") == "hallucinated"
    assert "Town 2 is in Shire 2. [fact]" in test.find("failure").text


def test_junit_reports_an_outage_as_errors(outage):
    root = junit(outage)
    assert counts(root) == [48, 1, 4, 0]
    assert "the index is down" in root.find(".//error").get("message")


def test_junit_skips_truncated_replies(truncated):
    assert counts(junit(truncated)) == [48, 1, 0, 4]


def test_junit_has_only_attributes_that_jenkins_xunit_allows(before, outage, truncated):
    allowed = {
        "testsuites": "name time tests failures errors",
        "testsuite": "name time tests failures errors skipped timestamp",
        "properties": "",
        "property": "name value",
        "testcase": "name time classname",
        **dict.fromkeys(("failure", "error", "skipped"), "type message"),
    }
    for element in junit(before, outage, truncated).iter():
        assert element.attrib.keys() <= set(allowed[element.tag].split())


def test_junit_is_not_green_when_nothing_was_scored(tmp_path):
    run = run_of(suite(1), lambda case: "", tmp_path / "run")
    assert counts(junit(amended(run, lambda case: {"verdict": "blocked"}))) == [4, 0, 4, 0]


def test_junit_keeps_repeats_and_runs_apart(before, unstable):
    tests = junit(before, unstable).iter("testcase")
    assert len({(test.get("classname"), test.get("name")) for test in tests}) == 48 + 3 * 48


def test_hostile_text_stays_text_in_junit(hostile):
    root = junit(hostile)
    own = {"testsuites", "testsuite", "properties", "property", "testcase", "failure"}
    assert {element.tag for element in root.iter()} == own
    texts = [failure.text for failure in root.iter("failure")]
    assert len(texts) == len(HOSTILE)
    assert "<script>window.pwned = 1</script>" in texts[0]
    assert r'nul\x00 vt\x0b \ufffe \uffff ]]> &amp; "quoted" </failure>' in texts[4]


def test_json_has_the_summary_and_keeps_failures_apart_from_errors(outage):
    found = json.loads(report(outage, as_json=True))
    assert json.loads((outage.path / "summary.json").read_text("utf-8")).items() <= found.items()
    assert (found["format"], found["complete"], found["accuracy"]) == (1, False, 43 / 44)
    assert [result["verdict"] for result in found["failures"]] == ["hallucinated"]
    assert [result["verdict"] for result in found["left_out"]] == ["error"] * 4


def test_json_of_several_runs_sets_each_against_the_first(before, after):
    first, second = json.loads(report(before, after, as_json=True))
    assert "against_first" not in first
    change = second["against_first"]
    assert round(change["accuracy"]["value"] * 48) == -2
    assert change["worse"] == [family(number)[0].qid for number in (3, 4, 8)]
    assert change["better"] == [family(0)[0].qid]


def test_json_keeps_hostile_replies_exactly(hostile):
    found = json.loads(report(hostile, as_json=True))
    assert tuple(result["reply"] for result in found["failures"]) == HOSTILE
