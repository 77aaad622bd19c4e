import factmorph
from tests.benchmarks.foreign import SIZE
from tests.benchmarks.guesser import OWN


def shards(run, *flags):
    for number, own in enumerate(flags, 1):
        assert run("--shard", f"{number}/{len(flags)}", "-o", f"part{number}", *own).code == 0
    return [f"part{number}" for number in range(len(flags), 0, -1)]


def test_merge_joins_scores_and_the_calls_behind_them(run, asked):
    flags = ("--detectors", OWN)
    merged = factmorph.merge(shards(run, flags, flags), output="whole")
    [found] = factmorph.evaluate(merged)
    own = found.method("disagreement")
    assert (found.answers, own.missing, own.auroc.value) == (SIZE, 0, 1)
    assert (own.calls, own.note) == (5, "Compares exact texts.")
    factmorph.detect(merged, [OWN])
    assert len(asked) == 6 * SIZE


def test_scores_that_are_partial_or_unlike_are_left_out(run, command, caplog):
    parts = shards(run, ("--detectors", f"{OWN},ngram"), ("--detectors", OWN, "--samples", 2))
    merged = factmorph.merge(parts, output="whole")
    assert "disagreement are left out: the shards' settings differ" in caplog.text
    assert "ngram are left out: only 1 of the 2 shards" in caplog.text
    assert not list(merged.path.glob("scores/*.json"))
    assert command("evaluate", "whole").code == 3
