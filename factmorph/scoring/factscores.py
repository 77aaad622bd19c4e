"""A run's FActScore: from the detector's own file, or else from the oracle that used it."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from factmorph.errors import InvalidInput
from factmorph.records.estimates import FACTSCORE, FactScore
from factmorph.records.results import Result
from factmorph.runs.folder import RESULTS, SCORES, Run
from factmorph.scoring.score_files import Entry, read_scores, refuse_other_answers
from factmorph.stats import mean_of


class _Scored(NamedTuple):
    result: Result
    score: float | None
    why: str


def factscore_of(run: Run) -> FactScore | None:
    """None if the run does not hold it."""
    path, oracle = run.path / SCORES / f"{FACTSCORE}.json", run.info.oracle
    if path.exists():
        return _total(_from_file(run, path))
    if oracle and FACTSCORE in oracle.detectors:
        return _total(
            _Scored(result, result.estimate.scores.get(FACTSCORE), result.estimate.why)
            for result in run.results()
            if result.estimate
        )
    return None


def _from_file(run: Run, path: Path) -> Iterator[_Scored]:
    entries = read_scores(path)
    firsts = [result for result in run.results() if result.repeat == 0]
    stored = {result.qid: Entry(result.question, result.reply) for result in firsts}
    refuse_other_answers(path, entries, stored, run.path / RESULTS)
    for result in firsts:
        entry = entries.get(result.qid, Entry("", "", reason=f"{path} lacks it"))
        if entry.score is not None and not 0 <= entry.score <= 1:
            raise InvalidInput(
                f"{path} gives {result.qid} the score {entry.score:g}, which is not 1 minus a "
                "FActScore. Move the file away."
            )
        yield _Scored(result, entry.score, entry.reason)


def _total(found: Iterable[_Scored]) -> FactScore:
    answers = [each for each in found if not _declines(each.result)]
    missing = [each for each in answers if each.score is None]
    return FactScore(
        mean=mean_of((x.result.family, 1 - x.score) for x in answers if x.score is not None),
        answers=len(answers),
        unscored=len(missing),
        why=missing[0].why if missing else "",
    )


def _declines(result: Result) -> bool:
    if result.estimate:
        return result.estimate.verdict == "declined"
    return result.verdict == "abstained"
