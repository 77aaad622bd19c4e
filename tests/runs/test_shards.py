import pytest

from factmorph.api.running import merge, run
from factmorph.errors import BrokenRun, InvalidInput
from factmorph.runs.folder import load_run
from factmorph.settings.asking import Limits, Prompting
from tests.runs.quiz import (
    contents,
    figures,
    knows_all,
    knows_some,
    quiz,
    quiz_file,
    served,
    start,
    verdicts,
)
from tests.support.flaky_server import FlakyServer


def shard(tmp_path, part, name=None, **changes):
    output = tmp_path / (name or part.replace("/", "-of-"))
    return run(**{"suite": quiz(7), "model": knows_some} | changes, shard=part, output=output).path


@pytest.mark.parametrize("parts", [1, 3, 7])
def test_merged_shards_equal_one_run(tmp_path, parts):
    twice = {"prompting": Prompting(repeats=2)}
    whole = run(quiz(7), model=knows_some, output=tmp_path / "whole", **twice)
    shards = [shard(tmp_path, f"{number}/{parts}", **twice) for number in range(parts, 0, -1)]
    merged = merge(shards, output=tmp_path / "merged")

    assert (verdicts(merged), figures(merged)) == (verdicts(whole), figures(whole))
    assert (merged.info.suite, merged.info.settings) == (whole.info.suite, whole.info.settings)
    assert contents(merged.path)["suite.jsonl"] == contents(whole.path)["suite.jsonl"]


def test_jobs_of_an_array_share_a_folder_and_a_cache_but_not_a_server(command, tmp_path):
    suite = quiz_file(tmp_path)
    with FlakyServer(knows_some) as one, FlakyServer(knows_some) as other:
        jobs = [
            start(*served(server, suite, f"parts/{number}", "--shard", f"{number}/2", "--cache"))
            for number, server in ((1, one), (2, other))
        ]
        assert [("Warning" in job.communicate()[1], job.returncode) for job in jobs] == [
            (False, 0)
        ] * 2
    merged = command("merge", "parts/1", "parts/2", "-o", "whole")
    assert (merged.code, "83.3%" in merged.out) == (0, True)
    assert (len(one.received), len(other.received)) == (12, 12)
    assert load_run("whole").summary.usage.prompt_tokens == 240


@pytest.mark.parametrize(
    ("part", "changes", "error", "message"),
    [
        ("1/2", {}, InvalidInput, "both shard 1/2"),
        ("2/3", {}, InvalidInput, "2 shards, not 3"),
        (None, {}, InvalidInput, "is a whole run"),
        ("2/2", {"suite": quiz(8)}, InvalidInput, "other cases"),
        ("2/2", {"model": knows_all}, InvalidInput, "model"),
        ("2/2", {"prompting": Prompting(seed=0)}, InvalidInput, "seed"),
        ("2/2", {"limits": Limits(max_calls=3)}, BrokenRun, "odd is unfinished"),
    ],
)
def test_parts_that_make_no_whole_are_refused(tmp_path, part, changes, error, message):
    shards = [shard(tmp_path, "1/2"), shard(tmp_path, part, "odd", **changes)]
    with pytest.raises(error, match=message):
        merge(shards, output=tmp_path / "merged")
    assert not (tmp_path / "merged").exists()


def test_missing_shards_are_named(command, tmp_path):
    refused = command("merge", shard(tmp_path, "1/4"), shard(tmp_path, "3/4"), "-o", "merged")
    assert (refused.code, "missing: 2, 4" in refused.err) == (3, True)


def test_a_shard_that_lost_a_result_is_refused(tmp_path):
    shards = [shard(tmp_path, "1/2"), shard(tmp_path, "2/2")]
    results = shards[1] / "results.jsonl"
    results.write_text("".join(results.read_text().splitlines(keepends=True)[:-1]))
    with pytest.raises(BrokenRun, match="lacks the result"):
        merge(shards, output=tmp_path / "merged")
    assert not (tmp_path / "merged").exists()


def test_merge_replaces_a_run_only_when_told_to_and_never_a_shard(tmp_path):
    shards = [shard(tmp_path, "1/2"), shard(tmp_path, "2/2")]
    old = run(quiz(2), model=knows_all, output=tmp_path / "old")
    with pytest.raises(InvalidInput, match="--fresh"):
        merge(shards, output=old.path)
    with pytest.raises(InvalidInput, match="one of the shards"):
        merge(shards, output=shards[0], fresh=True)
    assert merge(shards, output=old.path, fresh=True).summary.cases == 28
