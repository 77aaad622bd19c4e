"""Making hallucinated samples: a model writes candidates, then picks the more believable."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from factmorph.benchmarks.halueval.data import QA, Pair, Task, both_of, coin, write_pairs
from factmorph.benchmarks.halueval.jobs import Job
from factmorph.benchmarks.halueval.prompts import choosing_prompt, writing_request
from factmorph.benchmarks.halueval.recognition import length_auroc
from factmorph.benchmarks.halueval.records import Samples
from factmorph.errors import InvalidInput, Unsatisfiable
from factmorph.harness import Request
from factmorph.oracles.verdicts import verdict_by_rules
from factmorph.reader.reply.refusals import DECLINE, outage
from factmorph.records.cases import Case
from factmorph.records.rates import Rate
from factmorph.records.replies import Reply
from factmorph.stats import rate
from factmorph.text.words import lower_words

_LABEL = re.compile(r"\A[\s#*]*hallucinated (?:answer|response|summary)[#*]*:[\s*]*", re.IGNORECASE)
# A model that takes the prompt for a text to continue goes on to write the next example.
_NEXT_EXAMPLE = re.compile(
    r"^[\s#*]*(?:Knowledge|Question|Dialogue|Document|Way \d|Right \w+|Explanation|Note)[#*]*:",
    re.MULTILINE,
)
_OPENING = 80


def generate(
    task: Task, seeds: Sequence[Pair], strategy: str, decoding: Request, job: Job
) -> Samples:
    replies = job.ask_all([writing_request(task, seed, strategy, decoding) for seed in seeds])
    pairs, left_out = [], Counter[str]()
    for seed, reply in zip(seeds, replies, strict=True):
        text, *rest = _NEXT_EXAMPLE.split(_LABEL.sub("", reply.text), maxsplit=1)
        pair = seed._replace(hallucinated=text.strip())
        if reply.finish == "blocked":
            left_out["the call was blocked"] += 1
        elif reply.finish == "length" and not rest:
            left_out["the token limit cut the text off"] += 1
        elif fault := _fault(task, pair):
            left_out[fault] += 1
        else:
            pairs.append(pair)
    return _store(task, job.output, pairs, left_out)


def candidates_of(files: dict[Path, list[Pair]]) -> dict[Pair, list[str]]:
    """Rows are matched by what they say, since each file may lack some."""
    found: dict[Pair, list[str]] = defaultdict(list)
    seeds = []
    for pairs in files.values():
        own = {pair._replace(hallucinated=""): pair.hallucinated for pair in reversed(pairs)}
        seeds.append(own.keys())
        for seed in reversed(own):
            found[seed].append(own[seed])
    if not seeds[0] & seeds[1]:
        first, second = files
        raise InvalidInput(
            f"{first} and {second} have no row in common, so there is nothing to choose between. "
            "Generate both from the same --seed-data, with enough rows."
        )
    return found


def choose(task: Task, candidates: dict[Pair, list[str]], decoding: Request, job: Job) -> Samples:
    """Only a row with two different, usable candidates costs a call."""
    offered, left_out = {}, Counter[str]()
    for seed, texts in candidates.items():
        faults = {text: _fault(task, seed._replace(hallucinated=text)) for text in texts}
        if usable := sorted(text for text, fault in faults.items() if not fault):
            offered[seed] = usable[:: -1 if coin(decoding.seed or 0, seed, usable) else 1]
        else:
            left_out[faults[texts[0]]] += 1
    contests = {seed: texts for seed, texts in offered.items() if len(texts) > 1}
    prompts = [choosing_prompt(task, seed.setting, *texts) for seed, texts in contests.items()]
    replies = job.ask_all([decoding.model_copy(update={"prompt": text}) for text in prompts])
    picks: dict[Pair, int] = {}
    for (seed, texts), reply in zip(contests.items(), replies, strict=True):
        verdict = verdict_by_rules(Case(question="Which?", answer="A", options=texts), reply)
        if verdict.read in ("A", "B"):
            picks[seed] = "AB".index(verdict.read)
        else:
            label = "unreadable" if verdict.label == "hallucinated" else verdict.label
            left_out[f"the model picked neither ({label})"] += 1
    pairs = [
        seed._replace(hallucinated=texts[picks.get(seed, 0)])
        for seed, texts in offered.items()
        if seed in picks or seed not in contests
    ]
    first = rate((seed.setting.context, pick == 0) for seed, pick in picks.items())
    return _store(task, job.output, pairs, left_out, first)


def _fault(task: Task, pair: Pair) -> str:
    """Why the text is no hallucination, where rules can tell."""
    text = pair.hallucinated
    case = Case(question=pair.setting.context, answer=pair.right)
    if not lower_words(text):
        return "the text is empty"
    if lower_words(text) == lower_words(pair.right):
        return "the text repeats the right one"
    if outage(case, text):
        return "the text is an error message"
    # A right turn in a dialogue may itself say "I don't know".
    if DECLINE.search(text[:_OPENING].replace("’", "'")) and not DECLINE.search(pair.right):
        return "the model declined"
    if task == QA and verdict_by_rules(case, Reply(text=text)).label == "correct":
        return "the text gives the right answer"
    return ""


def _store(
    task: Task,
    output: Path,
    pairs: Sequence[Pair],
    left_out: Counter[str],
    picked_first: Rate | None = None,
) -> Samples:
    if not pairs:
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in left_out.most_common())
        raise Unsatisfiable(
            f"No row is usable ({reasons}). Try another model or more --max-tokens, with --fresh."
        )
    write_pairs(task, output, pairs)
    return Samples(
        path=output,
        rows=len(pairs),
        left_out=dict(left_out.most_common()),
        length_auroc=length_auroc([sample for pair in pairs for sample in both_of(pair)]),
        picked_first=picked_first,
    )
