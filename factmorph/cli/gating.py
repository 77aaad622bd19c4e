"""The `test`, `gate` and `baseline` commands."""

import argparse
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from factmorph.cli import run_options
from factmorph.cli.comparing import MaxUnscored
from factmorph.cli.flags import Group, Json, RunFolder, flag, grouped, names
from factmorph.cli.interrupts import interruptible
from factmorph.cli.run_options import JUDGING, LIMITS, MODEL, PROMPTING
from factmorph.terminal import printable

if TYPE_CHECKING:
    from factmorph.records.gates import GateOutcome
    from factmorph.settings.asking import Judging, Limits, ModelOptions, Prompting

app = typer.Typer()

_DEFAULT_OUTPUT = Path("runs/test")
_Baseline = Annotated[Path | None, flag("PATH", "A baseline file or a run folder to compare with.")]
_Share = float | None
_CHECKS = Group(
    dict,
    {
        "allow_breaks": Annotated[
            int | None, flag("N", "Let this many facts break.  [default: 0]")
        ],
        "alpha": Annotated[
            _Share, flag("X", "The rate of false alarms, over all tests together.  [default: 0.05]")
        ],
        "detect_drop": Annotated[
            _Share, flag("X", "Exit 4 unless the suite can show a drop in accuracy of this size.")
        ],
        "shared_cases": Annotated[
            bool | None, flag("", "If the suites differ, compare the cases that they share.")
        ],
        "min_accuracy": Annotated[_Share, flag("X", "Fail below this share, such as 0.8.")],
        "max_hallucination_rate": Annotated[_Share, flag("X", "Fail above this share.")],
        "min_consistency": Annotated[
            _Share, flag("X", "Fail if a smaller share of related answers agree.")
        ],
        "max_flagged_rate": Annotated[
            _Share, flag("X", "Fail if the oracle flags more of the keyless replies. An estimate.")
        ],
        "max_oracle_score": Annotated[
            _Share, flag("X", "Fail above this mean probability of a hallucination. An estimate.")
        ],
        "min_factscore": Annotated[
            _Share, flag("X", "Fail below this mean FActScore. An estimate.")
        ],
        "slice_limit": Annotated[
            list[str] | None, flag("RULE", "Such as column=price:min-accuracy=0.9. Repeatable.")
        ],
        "must_pass": Annotated[
            list[str] | None, flag("ID", "A qid, family or slice that must be right. Repeatable.")
        ],
        "max_unscored": MaxUnscored,
    },
)


@app.command()
@grouped(checks=_CHECKS, prompting=PROMPTING, options=MODEL, limits=LIMITS, judging=JUDGING)
def test(
    suite: run_options.Suite,
    model: run_options.Model,
    baseline: _Baseline = None,
    update_baseline: Annotated[
        bool, flag("", "Record the baseline, in place of comparing.", "--update-baseline")
    ] = False,
    output: Annotated[
        Path, flag("DIR", "The run folder, whose run is replaced.", "--output", "-o")
    ] = _DEFAULT_OUTPUT,
    html: Annotated[Path | None, flag("FILE", "The report.  [default: DIR/report.html]")] = None,
    markdown: Annotated[Path | None, flag("FILE", "The summary.  [default: DIR/gate.md]")] = None,
    as_json: Json = False,
    encoding: run_options.Encoding = "utf-8",
    limit: run_options.Limit = None,
    only: run_options.Only = None,
    *,
    checks: dict[str, Any],
    prompting: "Prompting",
    options: "ModelOptions",
    limits: "Limits",
    judging: "Judging",
    oracle: run_options.Oracle = None,
    detectors: Annotated[
        list[str] | None, flag("A,B", "Score each answer with these, as for --min-factscore.")
    ] = None,
    index: Annotated[str | None, flag("DIR", "The evidence for the oracle and detectors.")] = None,
) -> None:
    """Ask a model afresh, gate its replies and write the report.

    Any fact that got worse is asked again, and one confirmed break fails the gate.

    Exit 0: passed. 1: failed. 2: bad usage. 3: a broken run. 4: the gate cannot tell.
    """
    from factmorph.api import gating
    from factmorph.detectors.protocol import DetectorSettings

    with interruptible("Run the command again."):
        outcome = gating.test(
            suite,
            model=model,
            baseline=baseline,
            update_baseline=update_baseline,
            output=output,
            html=html,
            markdown=markdown,
            options=options,
            prompting=prompting,
            judging=judging,
            limits=limits,
            oracle=oracle,
            detectors=names(detectors),
            detector_settings=DetectorSettings(index=index),
            only=only or (),
            limit=limit,
            encoding=encoding,
            progress=True,
            **checks,
        )
    _show(outcome, as_json)


@app.command()
@grouped(
    checks=_CHECKS,
    options=MODEL.only("headers"),
    limits=LIMITS,
    judging=JUDGING.without("refusals", "nli", "nli_model"),
)
def gate(
    run: RunFolder,
    baseline: _Baseline = None,
    markdown: Annotated[Path | None, flag("FILE", "Write a job summary or comment too.")] = None,
    as_json: Json = False,
    *,
    checks: dict[str, Any],
    options: "ModelOptions",
    limits: "Limits",
    judging: "Judging",
) -> None:
    """Pass or fail a stored run, on a baseline and on fixed limits.

    The run's model is asked again about any fact that got worse.

    Exit 0: passed. 1: failed. 2: bad usage. 3: a broken run. 4: the gate cannot tell.
    """
    from factmorph.api import gating

    with interruptible("Run the command again."):
        outcome = gating.gate(
            run,
            baseline=baseline,
            markdown=markdown,
            options=options,
            judging=judging,
            limits=limits,
            progress=True,
            **checks,
        )
    _show(outcome, as_json)


@app.command()
def baseline(
    run: RunFolder,
    output: Annotated[
        Path, typer.Option("--output", "--baseline", "-o", metavar="FILE", help="A .json file.")
    ],
    max_unscored: MaxUnscored = None,
) -> None:
    """Save a run's verdicts as one small file to commit."""
    from factmorph.api import gating

    path = gating.save_baseline(run, output=output, max_unscored=max_unscored)
    print(f"Wrote {printable(str(path))}")


def _show(outcome: "GateOutcome", as_json: bool) -> None:
    from factmorph.gating.report import gate_text

    print(outcome.model_dump_json(indent=2) if as_json else gate_text(outcome))
    raise typer.Exit(outcome.exit_code)


def withdraw_old_results(arguments: list[str]) -> None:
    """Keep an earlier pass from standing for a command that its flags or settings will stop.

    This comes before any of them is checked, so it reads only the few that name those results.
    """
    command, *rest = arguments or [""]
    if command not in ("test", "gate", "run") or {"--help", "--dry-run"}.intersection(rest):
        return
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--markdown", type=Path)
    parser.add_argument("--output", "-o", type=Path)
    with suppress(argparse.ArgumentError):
        named, _ = parser.parse_known_args(rest)
        folder = named.output or (_DEFAULT_OUTPUT if command == "test" else None)
        if named.markdown:
            from factmorph.gating.summary_file import withdraw_summary

            withdraw_summary(named.markdown)
        if folder and folder.is_dir() and (command == "test" or "--fresh" in rest):
            from factmorph.api.running import supersede

            supersede(folder)
