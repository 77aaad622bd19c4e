"""The steps of `run`, in their order. All that can be refused is opened before the first call."""

import functools
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from factmorph.files import StrPath
from factmorph.harness import Model, ReplyCache
from factmorph.harness.calls import Calls
from factmorph.oracles.verdicts import Reader
from factmorph.records.runs import RunInfo
from factmorph.records.summaries import Summary
from factmorph.runs.folder import Outcome, Run
from factmorph.runs.forecast import judge_needed_text, keys_for_a_judge
from factmorph.runs.plan import Plan
from factmorph.runs.progress import Progress
from factmorph.runs.runner import Runner
from factmorph.runs.selection import Selection
from factmorph.runs.support import open_review
from factmorph.runs.verdicts import judged, open_reader
from factmorph.runs.writer import RunWriter
from factmorph.settings.asking import Decoding, Judging
from factmorph.settings.detectors import DetectorSettings
from factmorph.settings.jobs import Hunting, Reasons
from factmorph.terminal import printable

# Each step imports what it needs, since every import before the first call delays the whole run.
if TYPE_CHECKING:
    from factmorph.detectors.panel import Panel
    from factmorph.oracles.reasons import ReasonChecker
    from factmorph.records.calibrations import Calibration
    from factmorph.runs.hunts import Hunter
    from factmorph.scoring.estimator import Estimator


@dataclass
class RunSteps:
    stack: ExitStack
    selection: Selection
    model: Model
    folder: RunWriter
    info: RunInfo
    plan: Plan
    calls: Calls
    progress: Progress

    def __post_init__(self) -> None:
        self._panel: Panel | None = None
        self._estimator: Estimator | None = None
        self._checker: ReasonChecker | None = None
        self._hunter: Hunter | None = None
        if self.plan.kept and self.folder.info:
            # They differ at most in what was never sent, by which stored samples are still found.
            names = {*Decoding.model_fields, "options", "asked"}
            stored = self.folder.info.settings.model_dump(include=names)
            settings = self.info.settings.model_copy(update=stored)
            self.info = self.info.model_copy(update={"settings": settings})

    def open_detectors(
        self, specs: Sequence[str], settings: DetectorSettings | None, scheduler: str | None
    ) -> None:
        if specs:
            from factmorph.benchmarks.unifact.results import scores_of
            from factmorph.detectors.panel import Panel
            from factmorph.scoring.store import seeded

            scores = scores_of(self.folder.path) if self.plan.kept else None
            panel = Panel(
                specs, self.model, seeded(settings, scores, self.info.settings), scheduler
            )
            self._panel = self.stack.enter_context(closing(panel))

    def open_oracle(
        self, given: "Calibration | StrPath | None", index: str | None, scheduler: str | None
    ) -> None:
        """A project's default oracle costs nothing if every case has a key."""
        if not given:
            return
        if not (forms := {case.form for case in self.selection.cases() if not case.answer}):
            self.progress.say("Every case has an answer key, so the oracle is not used.")
            return
        from factmorph.oracles.calibrated import Oracle
        from factmorph.records.calibrations import Calibration
        from factmorph.runs.calibrated import oracle_info, read_calibration
        from factmorph.scoring.estimator import Estimator

        source = None if isinstance(given, Calibration) else printable(str(Path(given)))
        calibration, settings = read_calibration(given), self.info.settings
        oracle = Oracle(calibration, self.model, index=index, scheduler=scheduler)
        self.stack.callback(oracle.close)
        used = oracle_info(calibration, source, settings, forms, index, oracle.evidence())
        self._estimator = Estimator(oracle, used, self.model, settings)
        self.info = self.info.model_copy(update={"oracle": used})

    def open_inquiries(self, reasons: Reasons | None, hunt: Hunting | None) -> None:
        if reasons:
            from factmorph.runs.reasons import open_checker

            self._checker = open_checker(reasons, self.model.device)
        if hunt:
            from factmorph.api.hunting import opening_hunter

            opening = opening_hunter(hunt, self.selection, self.info.settings.seed)
            self._hunter = self.stack.enter_context(opening)

    def open_reader(self, judging: Judging) -> None:
        if self.plan.kept and self.folder.info:
            judging = judging.keeping(self.folder.info.reader.refusals)
        journal, will_ask = self.folder.follow_ups, bool(self.plan.pending)
        self._reader = open_reader(
            judging, self.calls, journal, try_judge=will_ask, device=self.model.device
        )
        self._review = open_review(self._reader) if judging.review_claims else None
        self.info = self.info.model_copy(update={"reader": self._reader.settings})
        if self.plan.kept and self.folder.info and self.folder.info.reader != self.info.reader:
            self.progress.say(
                f"The stored replies were read by {self.folder.info.reader}. "
                f"All are read again by {self.info.reader}."
            )

    def drop_old_replies(self) -> None:
        """Those of the detectors' second models, which are asked last."""
        scorers = (self._panel, self._estimator and self._estimator.oracle)
        if models := [model for each in scorers if each for model in each.second_models]:
            from factmorph.benchmarks.unifact.results import scores_of
            from factmorph.scoring.store import drop_old_replies

            drop_old_replies([scores_of(self.folder.path)], self.calls, *models)

    def ask(self, cache: ReplyCache | None) -> None:
        self._cache = cache
        self._runner = Runner(
            self.folder, self.selection, self.info, self.plan, self.calls, self.progress
        )
        scorers = (self._panel, self._estimator and self._estimator.oracle)
        wanted = (each.logprobs for each in scorers if each and each.logprobs is not None)
        load_rules = functools.cache(self._load_rules)
        # Keys that a user wrote often need a judge, and that is better heard before paying.
        if self.model.in_process or self.selection.has_written_keys:
            load_rules()
        self._runner.ask(self.model, cache, max(wanted, default=None), meanwhile=load_rules)
        self.stack.callback(self._runner.close)
        load_rules()  # If every reply was stored or cached.

    def estimate(self, *, again: bool) -> None:
        if self._estimator:
            self._runner.wait()
            outcomes, shown = self._runner.outcomes, self.progress
            self._estimator.score(
                outcomes, self.folder, self.calls, self._cache, shown, again=again
            )

    def judge_and_store(self, *, diagnose: bool, pressure: bool) -> Run:
        runner, is_read_again = self._runner, self._reader.settings != Reader().settings
        asks_more = diagnose or pressure or self._checker or self._hunter
        # Only counting may go on beside the calls. All else would hold them up.
        if asks_more or is_read_again or self.plan.kept or self.model.in_process:
            runner.wait()
        outcomes = self._review(self._verdicts()) if self._review else self._verdicts()
        if asks_more:
            summary = self._investigated(outcomes, diagnose=diagnose, pressure=pressure)
        else:
            summary = runner.store(outcomes)
        return runner.finish(summary, notes=self.model.notes)

    def score(self, stored: Run) -> None:
        if self._panel and stored.summary.complete:
            from factmorph.benchmarks.unifact.results import open_answers
            from factmorph.scoring.scores import score_answers

            answers, settings = open_answers(stored.path), stored.info.settings
            score_answers(answers, settings, self._panel, self.calls, self._cache, self.progress)

    def _investigated(
        self, outcomes: Iterable[Outcome], *, diagnose: bool, pressure: bool
    ) -> Summary:
        from factmorph.runs.examiner import Examiner
        from factmorph.runs.investigation import Investigation

        journal, runner = self.folder.follow_ups, self._runner
        caller = self.calls.to(self.model, journal=journal, cache=self._cache, tested=True)
        further = Investigation(
            Examiner(caller, runner.info.settings, self._reader),
            runner.outcomes,
            self.progress,
            diagnose=diagnose,
            pressure=pressure,
            checker=self._checker,
        )
        total = self.plan.total
        summary = runner.store(further.pressed(further.annotated(outcomes, total), total))
        if self._hunter:
            further.hunt(self._hunter, self.folder.path, runner.info, summary)
        return summary

    def _load_rules(self) -> None:
        """They take as long to load as a server takes to answer."""
        keys = keys_for_a_judge(self.selection)
        if keys and self._reader.judge is None:
            self.progress.say(judge_needed_text(keys, self.info.suite.cases))

    def _verdicts(self) -> Iterable[Outcome]:
        """The rules have judged each new reply. Kept ones may have had another reader."""
        from factmorph.runs.estimates import with_estimates

        outcomes = with_estimates(self._runner.outcomes(), self.info.oracle)
        if self._reader.settings != Reader().settings:
            return self.progress.over(judged(outcomes, self._reader), "Verdicts", self.plan.total)
        return judged(outcomes, self._reader) if self.plan.kept else outcomes
