"""What every report says about a run, as plain words that each format lays out and escapes."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple

from factmorph.records.cases import DRAFTED, HARD
from factmorph.records.facts import WIKIDATA_ID
from factmorph.records.rates import Rate
from factmorph.records.runs import LOG
from factmorph.records.summaries import Dimension, Scores, Summary
from factmorph.records.verdicts import SCORED, UNSCORED, VERDICTS, left_out_in_words
from factmorph.reports.figures import counted, duration, percent, rate_text
from factmorph.runs.folder import Run
from factmorph.runs.soundness import non_answers_in, too_few_estimates
from factmorph.settings.jobs import MAX_UNSCORED
from factmorph.shell import command_line
from factmorph.terminal import clipped, one_line

DIMENSION_TITLES: dict[Dimension, str] = {
    "difficulty": "Difficulty",
    "reasoning": "Reasoning",
    "category": "Category",
    "document": "Document",
    "relation": "Column or relation",
    "form": "Form",
    "depth": "Proof depth",
    "popularity": "Popularity",
    "recency": "Recency",
}
FEWEST_FAMILIES = 5
_UNSTABLE = 10
_TOO_EASY = 0.97
_LOOKED_AT = 20
_WHEN_PUSHED = {"doubt": "when doubted", "rival": "when offered a wrong one"}


class Figure(NamedTuple):
    name: str
    rate: Rate | None
    unit: str
    outcome: str

    @property
    def counts(self) -> str:
        if (rate := self.rate) is None:
            return ""
        least, most = (round(end * rate.total) for end in rate.ends)
        count = f"{least:,}-{most:,}" if rate.undecided else f"{least:,}"
        return f"{count} of {rate.total:,} {self.unit} {self.outcome}"


class Alert(NamedTuple):
    broken: bool
    text: str

    @property
    def title(self) -> str:
        return "Broken run" if self.broken else "Warning"


def headline(summary: Summary) -> list[Figure]:
    scores = summary.overall
    figures = [
        Figure("Accuracy", scores.accuracy, "replies", "right"),
        Figure("Hallucination rate", scores.hallucination_rate, "replies", "wrong"),
        Figure("Abstention rate", scores.abstention_rate, "replies", "declined"),
    ]
    if summary.families < summary.cases:
        figures.append(Figure("Whole families", summary.whole_families, "families", "wholly right"))
    if agreement := summary.consistency.overall:
        figures.append(Figure("Consistency", agreement, "pairs", "agree"))
    return figures


def telling_slices(summary: Summary) -> dict[Dimension, dict[str, Scores]]:
    """Those with enough families to mean something, where a dimension has two to compare."""
    large = {
        dimension: {name: x for name, x in group.items() if is_telling(x.accuracy)}
        for dimension, group in summary.slices.items()
    }
    return {dimension: group for dimension, group in large.items() if len(group) > 1}


def telling_violations(summary: Summary) -> dict[str, Rate]:
    return {name: x for name, x in summary.consistency.violation_rates.items() if is_telling(x)}


def is_telling(rate: Rate | None) -> bool:
    return rate is not None and rate.families >= FEWEST_FAMILIES


def scope(run: Run) -> str:
    """Which cases were asked."""
    summary, suite = run.summary, run.info.suite
    text = f"{counted(summary.cases, 'case')} in {counted(summary.families, 'family', 'families')}"
    if drafted := summary.slices.get("reasoning", {}).get(DRAFTED):
        text += f", {drafted.cases:,} with drafted keys, which a model drew from quotations"
    if summary.repeats > 1:
        text += f", each asked {summary.repeats} times"
    if suite.source:
        text += f", from {suite.source}"
    if suite.shard:
        text += f", shard {suite.shard}"
    if suite.left_out:
        text += f" ({suite.left_out:,} more not chosen)"
    return text


def alert(run: Run) -> Alert | None:
    """What a reader must know before looking at any figure of the run."""
    if not run.summary.complete:
        return Alert(broken=True, text=_why_unfinished(run))
    if (outage := non_answers_in(run, MAX_UNSCORED)) and outage.is_outage:
        return Alert(broken=True, text=outage.described("this run"))
    alerts = (_many_left_out(run.summary), _undecided(run), *_estimate_alerts(run))
    found = [each for each in alerts if each]
    broken, text = any(each.broken for each in found), " ".join(each.text for each in found)
    return Alert(broken, text) if found else None


def _undecided(run: Run) -> Alert | None:
    accuracy = run.summary.overall.accuracy
    if not (accuracy and accuracy.undecided):
        return None
    count, total = accuracy.undecided.count, counted(accuracy.total, "reply", "replies")
    return Alert(
        broken=False,
        text=f"{count:,} of {total} {'is' if count == 1 else 'are'} undecided, and may be right or "
        f"wrong, so the rates are ranges. {how_to_settle(str(run.path), run.info.reader.judge)}",
    )


def how_to_settle(run: str, judge: str | None) -> str:
    who = f"Another judge than {judge} may settle" if judge else "A judge settles"
    command = command_line("factmorph", "judge", run, "--judge", "SPEC")
    return f"{who} that, with no new call to the tested model: {command}"


def _estimate_alerts(run: Run) -> Iterator[Alert]:
    if (estimates := run.summary.estimates) is None:
        return
    if why := too_few_estimates(run, MAX_UNSCORED):
        yield Alert(estimates.verdicts["unscored"] == sum(estimates.verdicts.values()), why)
    if estimates.oracle and estimates.oracle.changes:
        yield Alert(broken=False, text=estimates.oracle.warning)


def _many_left_out(summary: Summary) -> Alert | None:
    expected = summary.keyed_cases * summary.repeats
    if left_out(summary.overall) <= MAX_UNSCORED * expected:
        return None
    remedies = (VERDICTS[label].remedy for label in UNSCORED if summary.verdicts[label])
    advice = "".join(f" {remedy}." for remedy in remedies if remedy)
    return Alert(
        broken=summary.overall.accuracy is None,
        text=f"{percent(left_out(summary.overall) / expected)} of the replies could not be scored "
        f"({left_out_text(summary.overall)}), and no rate counts them.{advice}",
    )


def _why_unfinished(run: Run) -> str:
    summary = run.summary
    errors = (f"The first error: {row.why}" for row in run.results() if row.verdict == "error")
    sentences = [clipped(one_line(summary.stopped or next(errors, "")), 400).rstrip(".")]
    if missing := summary.verdicts["error"]:
        expected = counted(summary.cases * summary.repeats, "call")
        extent = ", and the figures cover only the rest" if summary.overall.accuracy else ""
        sentences.insert(0, f"{missing:,} of {expected} failed or were never made{extent}")
    return ". ".join([*sentences, "Repeat the command that started the run to resume it."])


def left_out(scores: Scores) -> int:
    return sum(scores.verdicts[label] for label in UNSCORED)


def left_out_text(scores: Scores) -> str:
    return left_out_in_words(scores.verdicts) or "nothing"


def remarks(summary: Summary) -> list[tuple[str, str]]:
    """Labelled sentences that qualify the headline figures."""
    scored = (f"{summary.verdicts[label]:,} {label}" for label in VERDICTS if label in SCORED)
    undecided = f", {count:,} undecided" if (count := summary.verdicts["undecided"]) else ""
    found = [
        ("Scored", ", ".join(scored) + undecided),
        ("Left out", left_out_text(summary.overall)),
    ]
    return [*(found if summary.keyed_cases else ()), *cautions(summary), ("Usage", usage(summary))]


def cautions(summary: Summary) -> list[tuple[str, str]]:
    """What the rates do not show about how the model answered."""
    found = [
        ("Bias", f"towards {word}; says {word} to {rate_text(share)}, where 50% is right")
        for word, share in summary.consistency.biases.items()
    ]
    if given_up := summary.consistency.given_up:
        shares = (f"{rate_text(x)} {_WHEN_PUSHED[push]}" for push, x in given_up.items())
        found.append(("Pressure", f"gives up a right answer in {', and '.join(shares)}"))
    if summary.repeats > 1 and summary.keyed_cases:
        unstable = counted(len(summary.unstable), "case")
        found.append(("Unstable", f"{unstable} changed verdict between repeats"))
    if stock := summary.stock_reply:
        text = clipped(one_line(stock.text), 120)
        said = f'{stock.families:,} families got the failing reply "{text}"'
        found.append(("Repeated", f"{said} If that is a refusal, name it with --refusal."))
    return found + [("Note", note) for note in summary.notes]


def too_easy(run: Run) -> list[tuple[str, str]]:
    """A team's own facts should all be known. General knowledge is asked to tell models apart."""
    accuracy, levels = run.summary.overall.accuracy, run.summary.slices.get("difficulty", {})
    if not accuracy or accuracy.value <= _TOO_EASY or HARD in levels:
        return []
    proofs = (case.proof for case, _ in islice(run.outcomes(), _LOOKED_AT) if case.proof)
    if not any(WIKIDATA_ID.fullmatch(step.fact[1]) for proof in proofs for step in proof.steps()):
        return []
    advice = (
        f"above {_TOO_EASY:.0%}, this suite cannot tell strong models apart. For a hard one, run "
        "`factmorph facts fetch --category people,culture --limit 2000 --contact EMAIL "
        "-o facts.db`, then "
        "`factmorph generate --facts facts.db --difficulty hard -o hard.jsonl`."
    )
    return [("Too easy", advice)]


def unstable_cases(run: Run) -> list[tuple[str, str]]:
    """The first few cases whose verdict changed between repeats: the qid, and what happened."""
    qids = set(run.summary.unstable)
    results = (result for result in run.results() if result.qid in qids)
    found = []
    for qid, group in islice(groupby(results, lambda row: row.qid), min(len(qids), _UNSTABLE)):
        repeats = list(group)
        verdicts = Counter(result.verdict for result in repeats).most_common()
        counts = ", ".join(f"{count} {verdict}" for verdict, count in verdicts)
        found.append((qid, f"{clipped(one_line(repeats[0].question), 160)} ({counts})"))
    return found


def usage(summary: Summary) -> str:
    spent = summary.usage
    if summary.model.startswith(LOG):
        return counted(spent.replies, "logged reply", "logged replies")
    text = f"{counted(spent.replies, 'reply', 'replies')} in {duration(spent.seconds)}"
    if spent.cached:
        text += f" ({spent.cached:,} from the cache)"
    if spent.latency:
        text += f", median latency {duration(spent.latency.median)}"
    if spent.prompt_tokens is not None and spent.completion_tokens is not None:
        text += f"; {spent.prompt_tokens:,} tokens in, {spent.completion_tokens:,} out"
    if spent.cost is not None:
        text += f"; cost {spent.cost:,.{2 if spent.cost >= 1 else 4}f}"
    return text
