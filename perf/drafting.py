"""Draft facts from a handbook, and measure how many of the keys are right and worth asking.

    python -m perf.drafting WORK --model hf:HuggingFaceTB/SmolLM3-3B --no-thinking --pages 5
    python -m perf.drafting WORK                 # a model that no code can call
    python -m perf.drafting WORK --scaling

Without `--model` or `--labeller`, prompts that have no reply yet go to WORK/asked/*.txt, and the
script exits 3. Put the replies under the same `=== ID` lines in WORK/replies/*.txt, and run it
again. Use a fresh conversation for each stage, so that no reader has seen the drafts.
"""

import argparse
import gzip
import json
import re
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from random import Random

import factmorph
from factmorph.documents import read_documents
from factmorph.drafting.asking import Drafter
from factmorph.drafting.passages import Passage, passages_of
from factmorph.drafting.prompts import draft_prompt, proposals_in
from factmorph.harness.calls import Calls
from factmorph.harness.journal import ReplyJournal
from factmorph.records.base import short_hash
from factmorph.records.drafting import Drafting
from factmorph.runs.progress import Progress
from perf.replay import Replay

_SAMPLE = 200
_PATIENT = factmorph.Limits(timeout=3600)
"""A model on a CPU takes minutes over a passage."""
_SMALL_LOCAL = factmorph.ModelOptions(thinking=False, batch_size=14)
"""Passages differ in length, and a large batch pads them all to the longest."""
_NO_ANSWERS = "\n".join(f"{number}. NONE" for number in range(1, 12))
_LABEL = """\
A test of an organisation's help desk asks the question below, without the page, and expects the \
key. Reply on one line with two words.
First RIGHT if the page shows that the key answers the question and that no other answer would be \
as right, or else WRONG.
Then GOOD if a member of that organisation would understand the question without the page and \
might want to know its answer, or else POOR.

<passage>
{page}
</passage>

Question: {question}
Key: {key}"""

Item = tuple[str, str, Passage]
"""A question, its key and their passage."""


def stop_if_any_is_missing(replay: Replay) -> None:
    """Only the earliest stage is written, since the later ones depend on its replies."""
    for opening, prompts in groupby(replay.missing, lambda x: x.partition("<passage>")[0]):
        replay.ask(opening.split()[0].lower(), prompts, opening)
        sys.exit(3)


def write_pages(data: Path, folder: Path, part: str, count: int, seed: int = 0) -> None:
    """Pages at even lines are for tuning, and those at odd lines for measuring."""
    with gzip.open(data / "documents/tts_handbook.jsonl.gz", "rt", encoding="utf-8") as lines:
        pages = [json.loads(line) for line in lines]
    pages = pages[{"tune": slice(0, None, 2), "test": slice(1, None, 2)}.get(part, slice(None))]
    shutil.rmtree(folder, ignore_errors=True)
    for page in Random(seed).sample(pages, min(count, len(pages))):
        (folder / page["path"]).parent.mkdir(parents=True, exist_ok=True)
        (folder / page["path"]).write_text(page["text"], encoding="utf-8")


def checked_items(done: Drafting, passages: Sequence[Passage]) -> list[Item]:
    homes = {(x.file, each): x for x in passages for each in x.sentences}
    return [
        (question, row.value, homes[row.file, (row.line, row.quotation)])
        for row in done.facts
        for question in row.questions
    ]


def unchecked_items(passages: Sequence[Passage], replies: Sequence[str]) -> list[Item]:
    return [
        (question, proposal.value, passage)
        for passage, reply in zip(passages, replies, strict=True)
        for proposal in proposals_in(reply)
        for question in proposal.questions
    ]


def label_prompts(items: Sequence[Item]) -> list[str]:
    """The same cases are drawn for both arms wherever both have them."""
    sample = sorted(items, key=lambda item: short_hash(*item[:2]))[:_SAMPLE]
    return [
        _LABEL.format(page=f"{passage.title}\n{passage.text}", question=question, key=key)
        for question, key, passage in sample
    ]


def measure(given: argparse.Namespace) -> None:
    work, pages, replay = given.work, given.work / "pages", Replay(given.work, _NO_ANSWERS)
    write_pages(given.data, pages, given.part, given.pages, given.seed)
    passages = [x for x in passages_of(read_documents(pages)) if x.is_prose]
    options = _SMALL_LOCAL if given.no_thinking else None

    with Calls(_PATIENT) as calls:

        def asking(spec: str | None) -> Callable[[Sequence[str]], list[str]]:
            if not spec:
                return lambda prompts: list(map(replay.reply, prompts))
            journal = ReplyJournal(work / "replies.jsonl")
            caller = calls.to(spec, options, journal=journal, may_be_silent=True)
            drafter = Drafter(caller, None, Progress(True).counting)
            return lambda prompts: drafter.ask("Asking", prompts)

        arms = {"unchecked": unchecked_items(passages, asking(given.model)(_drafts(passages)))}
        stop_if_any_is_missing(replay)
    for stale in work.glob("*facts.csv*"):
        stale.unlink()
    if given.model:  # Drafting deletes its journal at the end, but only that name of it.
        (work / ".facts.csv.replies").hardlink_to(work / "replies.jsonl")
    try:
        model, table = given.model or replay.reply, work / "facts.csv"
        done = factmorph.draft_facts(
            pages, model=model, output=table, options=options, limits=_PATIENT, progress=True
        )
    except factmorph.Unsatisfiable as nothing:
        stop_if_any_is_missing(replay)
        print(nothing)
    else:
        arms["checked"] = checked_items(done, passages)
        stop_if_any_is_missing(replay)
        _print_yield(done)
    with Calls() as calls:
        prompts = {name: label_prompts(items) for name, items in arms.items()}
        mixed = sorted({x for each in prompts.values() for x in each}, key=short_hash)
        labels = dict(zip(mixed, asking(given.labeller)(mixed), strict=True))
    stop_if_any_is_missing(replay)
    for name, asked in prompts.items():
        right, good = (sum(word in labels[x].upper() for x in asked) for word in ("RIGHT", "GOOD"))
        print(f"{name}: {len(arms[name])} cases; of {len(asked)}, {right} right and {good} good")


def _drafts(passages: Sequence[Passage]) -> list[str]:
    return [draft_prompt(passage) for passage in passages]


def _print_yield(done: Drafting) -> None:
    for file, page in done.pages.items():
        print(f"{page.facts:4} facts from {page.passages:3} passages  {file}")
    print(f"{len(done.facts)} facts from {len(done.pages)} pages; dropped: {dict(done.dropped)}")
    print(f"Questions that two passages answer differently: {len(done.disagreements)}")


def _cloze(prompt: str) -> str:
    """A stand-in that costs no time: it asks for the last word of a sentence."""
    passage, _, rest = prompt.partition("<passage>\n")[2].partition("\n</passage>")
    ends = re.findall(r"((?:[A-Za-z]+ ){6})([A-Za-z]{5,})\.", passage)
    facts = {f"What comes after {before.strip()}?": word for before, word in ends}
    if questions := re.findall(r"^(\d+)\. (.*)", rest, re.MULTILINE):
        return "\n".join(f"{number}. {facts.get(text, 'NONE')}" for number, text in questions)
    return "\n".join(f"Value: {x}\nQuestion: {text}" for text, x in facts.items()) or "NONE"


def scaling(given: argparse.Namespace) -> None:
    """Ten times the pages, with the time counted for each word, as pages differ in length."""
    costs = []
    for count in (2, 24, 240):  # The first only warms up.
        pages, table = given.work / "pages", given.work / f"scaling-{count}" / "facts.csv"
        write_pages(given.data, pages, "all", count)
        shutil.rmtree(table.parent, ignore_errors=True)
        words = sum(len(path.read_text().split()) for path in pages.rglob("*.md"))
        start = time.process_time()
        done = factmorph.draft_facts(pages, model=_cloze, output=table)
        factmorph.generate(facts=table)
        seconds = time.process_time() - start
        costs.append(seconds / words)
        print(f"{count} pages, {words} words: {done.calls} calls, {seconds:.2f} s of CPU")
    print(f"Ten times the words take {10 * costs[2] / costs[1]:.1f} times as long")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the pages, prompts and replies")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--part", choices=("tune", "test"), default="test")
    parser.add_argument("--pages", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0, help="for the choice of pages")
    parser.add_argument("--model", help="the drafter's spec")
    parser.add_argument("--no-thinking", action="store_true")
    parser.add_argument("--labeller", help="the spec of the model that labels the cases")
    parser.add_argument("--scaling", action="store_true", help="time it, with no model")
    given = parser.parse_args()
    (scaling if given.scaling else measure)(given)


if __name__ == "__main__":
    main()
