"""Scoring stored answers, and keeping the scores and the calls behind them."""

from collections import defaultdict
from dataclasses import replace

from pydantic import JsonValue

from factmorph.detectors.panel import Panel
from factmorph.detectors.protocol import Answer, Relations
from factmorph.errors import BrokenRun
from factmorph.harness import ReplyCache
from factmorph.harness.calls import Calls
from factmorph.oracles.metamorphic import checks
from factmorph.oracles.verdicts import verdict_by_rules
from factmorph.records.calibrations import Recipe
from factmorph.records.cases import Case
from factmorph.records.runs import RunSettings
from factmorph.runs.progress import Progress
from factmorph.runs.prompts import request_for
from factmorph.scoring.answers import AnswerSet
from factmorph.scoring.store import Cost, holding
from factmorph.settings.detectors import DetectorSettings

Scores = dict[str, dict[str, float | None]]
"""By detector, then by qid."""


def score_answers(
    answers: AnswerSet,
    settings: RunSettings,
    panel: Panel,
    calls: Calls,
    cache: ReplyCache | None,
    progress: Progress,
) -> Scores:
    """No score file is written while a call is missing, since an outage is no score."""
    families = _relations_by_family(answers)
    given = [
        Answer(
            case.question,
            request_for(case, settings),
            result.as_reply(),
            family=families[case.family],
        )
        for case, result in answers.outcomes
    ]
    stored, known = answers.entries, {panel.model: len(panel.model.notes)}
    with holding(answers.scores) as folder:
        calls.drop_old_replies(folder.follow_ups, *panel.second_models)
        ask = calls.for_detectors(panel.model, folder.follow_ups, cache)
        for name in panel.detectors:
            folder.begin(name)
        rows = []
        workings: dict[str, dict[str, JsonValue]] = defaultdict(dict)
        prepared = progress.over(panel.prepared(given, ask), "Scores", len(given))
        for qid, answer in zip(stored, prepared, strict=True):
            rows.append(panel.row(answer))
            for name in panel.detectors:
                if (shown := panel.workings(name, answer)) is not None:
                    workings[name][qid] = shown
        for model in (panel.model, *panel.second_models):
            for note in model.notes[known.get(model, 0) :]:
                progress.say(f"{model.info.spec}: {note}")
        if why := calls.unfinished:
            raise BrokenRun(
                f"The scoring is unfinished. {why.rstrip('.')}. To resume it: factmorph detect "
                f"{answers.path} --detectors {','.join(panel.specs.values())}"
                f"{'' if panel.settings == DetectorSettings() else ' (with the same tuning flags)'}"
            )
        earlier, scores = folder.costs(), {}
        for name, detector in panel.detectors.items():
            entries = {
                qid: entry._replace(reason=found)
                if isinstance(found := row[name], str)
                else entry._replace(score=found)
                for (qid, entry), row in zip(stored.items(), rows, strict=True)
            }
            costs = {
                piece: _known(Cost(*cost), earlier.get(piece))
                for piece, cost in panel.costs(name).items()
            }
            recipe = Recipe(
                spec=panel.specs[name],
                settings=panel.settings.stored(),
                note=detector.note,
                identity=detector.identity,
                scores_one_answer=detector.scores_one_answer,
            )
            folder.store_workings(name, workings[name])
            folder.store(name, entries, recipe, costs)
            scores[name] = {qid: entry.score for qid, entry in entries.items()}
            if reasons := [entry.reason for entry in entries.values() if entry.score is None]:
                progress.say(f"{name} has no score for {len(reasons):,} answers: {reasons[0]}")
    return scores


def _relations_by_family(answers: AnswerSet) -> dict[str, Relations]:
    """How an open answer is read depends on the right one, which would leak into the score."""
    families: dict[str, list[tuple[Case, str | None]]] = defaultdict(list)
    for case, result in answers.outcomes:
        read = None if case.is_free_text else verdict_by_rules(case, result.as_reply()).read
        families[case.family].append((case, read))
    return {
        family: tuple((check.relation, check.holds) for check in checks(members))
        for family, members in families.items()
    }


def _known(cost: Cost, earlier: Cost | None) -> Cost:
    """Stored replies take no time, so theirs is the time that they took at first."""
    if cost.seconds is None and earlier and earlier.calls == cost.calls:
        return replace(cost, seconds=earlier.seconds)
    return cost
