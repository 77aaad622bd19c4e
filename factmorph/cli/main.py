"""The `factmorph` command: its list of commands, and where errors become exit codes."""

import io
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from factmorph.errors import FactmorphError
from factmorph.terminal import printable

TEST_FOLDER = Path("runs/test")

# Each command's function in this package, or "" for a group, and what it does. A command's module
# is imported only when the command is used.
_COMMANDS = {
    "generate": ("suites.generate", "Derive fresh cases, each with a proved answer."),
    "test": ("gate.test", "Ask a model afresh, gate its replies and write the report."),
    "run": ("runs.run", "Ask a model a suite and judge the replies."),
    "gate": ("gate.gate", "Pass or fail a stored run, on a baseline and on limits."),
    "baseline": ("gate.baseline", "Save a run's verdicts as one small file to commit."),
    "report": ("runs.report", "Show a run, or several side by side."),
    "explain": ("runs.explain", "Show one case's proof and diagnosis, and how to replay it."),
    "judge": ("runs.judge", "Judge a stored run again, without asking its model."),
    "compare": ("gate.compare", "Ask several models the same cases, and rank them."),
    "merge": ("runs.merge", "Join the shards of a run into one run."),
    "verify": ("suites.verify", "Check every proof of a suite again."),
    "export": ("suites.export", "Write a suite for Inspect AI, promptfoo, Drowzee or HaluEval."),
    "detect": ("detectors.detect", "Score answers with detectors."),
    "evaluate": ("detectors.evaluate", "Rank detectors by AUROC, all on the same answers."),
    "calibrate": ("detectors.calibrate", "Fit detectors' scores to a probability and a verdict."),
    "check": ("detectors.check", "Estimate whether one answer is hallucinated."),
    "index": ("evidence.index", "Build a BM25 index of evidence."),
    "search": ("evidence.search", "Print the best passages for each query, as JSON."),
    "demo": ("runs.demo", "Test a small local model on the starter facts."),
    "doctor": ("runs.doctor", "Say what is installed, what is missing, and how to get it."),
    "facts": ("", "Build and check fact bases."),
    "facts import": ("facts.import_", "Build a fact base from tables, Wikidata JSON or RDF."),
    "facts fetch": ("facts.fetch", "Build a fact base from live Wikidata."),
    "facts draft": ("drafting.draft", "Have a model draw checked facts from prose."),
    "facts init": ("facts.init", "Draft a relations file, with guesses for you to confirm."),
    "facts check": ("facts.check", "List contradictions, and say which relations can be tested."),
    "facts export": ("facts.export", "Write the facts and rules as a file that plain swipl loads."),
    "claims": ("", "Check claims against evidence."),
    "claims check": ("evidence.check", "Find what the evidence does not support in an answer."),
    "claims scifact": ("evidence.scifact", "Measure three levels of claim checking on SciFact."),
    "probes": ("", "Train white-box detectors."),
    "probes idf": ("training.idf", "Count in how many documents each token occurs, for eubhd."),
    "probes mind-data": ("training.mind_data", "Make training data for mind."),
    "probes features": ("training.features", "Store hidden states, for saplma and mind."),
    "probes train": ("training.train", "Fit the probe of saplma or the classifier of mind."),
    "tune": ("", "Fine-tune verifiers."),
    "tune nli": ("training.nli", "Fine-tune an NLI model with LoRA."),
    "tune bert-data": ("training.bert_data", "Make BERT-FV's training data."),
    "tune bert": ("training.bert", "Train BERT-FV, which scores an answer against passages."),
    "halueval": ("", "HaluEval's tools."),
    "halueval generate": ("halueval.generate", "Write a hallucinated text beside each right one."),
    "halueval filter": ("halueval.filter_", "Keep the more believable of two hallucinated texts."),
    "halueval evaluate": (
        "halueval.evaluate",
        "Measure how well a model spots hallucinated texts.",
    ),
    "halueval import": ("halueval.import_", "Store labelled texts as a run, for detect."),
    "halueval analyze": ("halueval.analyze", "Find the topics of all samples, or of the failed."),
}


class _Commands(Mapping[str, Any]):
    """The commands of one group."""

    def __init__(self, group: str) -> None:
        parts = {path: path.rpartition(" ") for path in _COMMANDS}
        self.paths = {name: path for path, (parent, _, name) in parts.items() if parent == group}

    def __getitem__(self, name: str) -> Any:
        return _command(self.paths[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths)

    def __len__(self) -> int:
        return len(self.paths)


class _Group(TyperGroup):
    def __init__(self, *, name: str | None = None, **others: Any) -> None:
        super().__init__(name=name, **others)
        self._listed = _Commands(name if name in _COMMANDS else "")
        vars(self)["commands"] = self._listed

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(x, _COMMANDS[path][1]) for x, path in self._listed.paths.items()])


@cache
def _command(path: str) -> Any:
    (function, summary), name = _COMMANDS[path], path.rpartition(" ")[2]
    if not function:
        return _Group(name=name, help=summary, no_args_is_help=True, rich_markup_mode=None)
    from factmorph.cli.command import command_of

    module, _, attribute = function.partition(".")
    return command_of(getattr(import_module(f"factmorph.cli.{module}"), attribute), name, summary)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"factmorph {version('factmorph')}")
        raise typer.Exit


app = typer.Typer(
    cls=_Group,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Test language models for hallucination, with fresh questions and proved answers."""


def _withdraw_old_results(arguments: list[str]) -> None:
    """Keep an earlier pass from standing for a command that its flags or settings will stop.

    This comes before any of them is checked, so it reads only the few that name those results.
    """
    command, *rest = arguments or [""]
    if command not in ("test", "gate", "run") or {"--help", "--help-all", "--dry-run"} & set(rest):
        return
    import argparse

    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--markdown", type=Path)
    parser.add_argument("--output", "-o", type=Path)
    with suppress(argparse.ArgumentError):
        named, _ = parser.parse_known_args(rest)
        folder = named.output or (TEST_FOLDER if command == "test" else None)
        if named.markdown:
            from factmorph.gating.report import withdraw_summary

            withdraw_summary(named.markdown)
        if folder and folder.is_dir() and (command == "test" or "--fresh" in rest):
            from factmorph.api.memory import lasting_imports

            with lasting_imports():
                from factmorph.api.running import supersede

            supersede(folder)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows would write a redirected report in its local code page.
        encoding = "utf-8" if sys.platform == "win32" else None
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        _withdraw_old_results(sys.argv[1:])
        app(prog_name="factmorph")
    except FactmorphError as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(error.exit_code)
