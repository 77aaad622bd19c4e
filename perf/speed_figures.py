"""Each speed figure of docs/figures.md, as the command that measures it."""

from collections.abc import Callable
from typing import NamedTuple

from perf.supplies import Supplies

Command = tuple[object, ...]
"""A module of perf/, and its arguments."""


class Benchmark(NamedTuple):
    minutes: int
    """Roughly, on two cores, with its models downloaded."""
    command: Callable[[Supplies], Command]
    by_default: bool = True
    threads: int | None = None


def _dump(format_: str) -> Callable[[Supplies], Command]:
    return lambda have: (
        *("dump_import", *sorted(have.data("wikidata-wire/dump").iterdir()), "--format", format_),
        *("--entities", have.size(2000, 10), "--rounds", have.size(3, 1)),
    )


def _served(have: Supplies) -> Command:
    return "served_run", "--cases", have.size(2000, 64), "--rounds", have.size(5, 1)


def _beside_inspect(have: Supplies) -> Command:
    sizes = "--cases", have.size(2000, 64), "--rounds", have.size(2, 1)
    return "served_run", *sizes, "--inspect", have.peer("inspect")


def _generation(have: Supplies) -> Command:
    return "generation", have.fact_base(), "-n", have.size(10_000, 60), "--repeats", have.size(3, 1)


def _large_sheet(have: Supplies) -> Command:
    return "large_sheet", "--rows", have.size(1000, 5), "--repeats", have.size(3, 1)


def _large_folder(have: Supplies) -> Command:
    return "large_folder", "--pages", have.size(100, 1), "--repeats", have.size(3, 1)


def _report(have: Supplies) -> Command:
    have.program("chromium")
    return "large_report", have.large_suite()


def _index(have: Supplies) -> Command:
    corpus = have.data("2wiki/corpus.json.gz")
    sizes = "--passages", have.size(50_000, 100), "--rounds", have.size(3, 1)
    return "retrieval_scaling", corpus, *sizes


def _local_model(have: Supplies) -> Command:
    sizes = "--questions", have.size(32, 1), "--max-tokens", have.size(32, 2)
    return "local_model", "--rounds", 1, *sizes


def _nli(have: Supplies) -> Command:
    return "nli_speed", "--uqlm", have.peer("uqlm"), "--run", have.sampled_run()


def _claims(have: Supplies) -> Command:
    return "claims_speed", have.data("ragtruth/tune.jsonl.gz"), "--answers", have.size(15, 1)


def _detectors(have: Supplies) -> Command:
    have.data("wikidata/facts.tsv.gz")
    have.data("mind/wiki_train.json.gz")
    return "detectors", "--data", have.data_folder


def _tuning(have: Supplies) -> Command:
    train, dev = (have.data(f"scifact/claims_{split}.jsonl") for split in ("train", "dev"))
    plan = "--base cross-encoder/nli-deberta-v3-small --epochs 2 --batch 8 --learning-rate 3e-4"
    return "one_command", "tune", "nli", train, "--test", dev, *plan.split(), "-o", "tuned"


BENCHMARKS = {
    "help": Benchmark(1, lambda have: ("start_up", "--rounds", have.size(9, 1))),
    "generate": Benchmark(6, _generation),
    "large-sheet": Benchmark(3, _large_sheet),
    "large-folder": Benchmark(2, _large_folder),
    "dump-gz": Benchmark(2, _dump("gz")),
    "dump-json": Benchmark(2, _dump("json")),
    "served": Benchmark(2, _served),
    "inspect": Benchmark(3, _beside_inspect),
    "large-run": Benchmark(
        4, lambda have: ("large_run", "--sizes", have.size(10_000, 50), have.size(100_000, 500))
    ),
    "report": Benchmark(2, _report),
    "index": Benchmark(4, _index),
    "demo": Benchmark(2, lambda have: ("one_command", "demo", "-n", have.size(120, 6))),
    "local-model": Benchmark(5, _local_model, threads=1),
    "nli": Benchmark(10, _nli),
    "claims": Benchmark(3, _claims, by_default=False, threads=1),
    "tuning": Benchmark(30, _tuning, by_default=False, threads=1),
    "detectors": Benchmark(60, _detectors, by_default=False),
}
