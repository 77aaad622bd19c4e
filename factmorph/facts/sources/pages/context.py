"""What a page says around a table or a list: what it is about, and the scale of its numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import PurePosixPath
from typing import NamedTuple

from factmorph.documents import GAP, Block, Document
from factmorph.facts.sources.pages.words import PAGE_WORDS, has_phrase, words_of
from factmorph.facts.sources.sheets.column_units import measure_of_title
from factmorph.facts.sources.sheets.sheet_words import says
from factmorph.text.sentences import split_sentences

_NEAREST_HEADINGS = 2
_NEARBY = 12
_LONGEST_LABEL = 8
_LONGEST_TOPIC = 25
_NUMBERING = re.compile(r"^(?:\d{1,2}(?:\.\d{1,2})*[.)]|[A-Z][.)]) (?=\w)")
_SCALE_WORD = (
    r"(?i:thousands|millions|billions)"
    r"(?! of (?!(?:\S+ )?(?i:dollars|euros?|pounds)|[A-Z]{3}\b|\S*[$£€]))"
)
_SCALE = re.compile(
    rf"\([^()]{{0,80}}(?:\b{_SCALE_WORD}|[$£€] ?(?:['’]?000s?|[mM]|bn)\b|\b[Ii]n ['’]?000)"
    r"[^()]{0,120}\)"
    rf"|,? ?(?:\b(?i:amounts|dollars|figures|shares) (?:\w+ ){{0,3}}|[$£€] )?\b[Ii]n {_SCALE_WORD}"
    r"[^.:;()]{0,100}"
    r"|,? ?\b[Ii]n (?:[A-Z]{1,3} ?)?[$£€]? ?['’]?000(?:['’]?s)?(?![\d,])"
)
_SCALED_SUM = re.compile(r"[$£€] ?(\d[\d,.]+\d) (?:thousand|[mb]illion)\b")
HINT_OF_A_SCALE = re.compile(
    r"(?i)thousand|[mb]illion|crore|lakh|(?<![\d,.])000|(?<![a-z'’.])(?:m|mn|bn|k)\b"
    r"|\(in \w|\b(?:in|as a) percent"
)
"""Far wider than the scales that are understood, since it only withholds."""
_THOUSANDS = re.compile(r"\d{1,3},\d{3}")
_POINTER = re.compile(
    r"(?i)^(?:(?:the|this) (?:following |below )?(?:tables?|lists?|charts?)(?: below)? "
    r"(?:sets? (?:forth|out)|\w+)|(?:the following|here|below)(?: is| are|['’]s)),? "
    r"|,? (?:(?:is|are|was|were) )?as (?:follows|shown below)"
    r"|,? (?:is|are|was|were) (?:\w+ ){1,2}(?:below|in the (?:following table|table below))"
    r"|,? (?:\w+ed|consists?|includes?|comprises?)(?: of)? the following"
)


class Context(NamedTuple):
    trail: tuple[str, ...]
    """From the page's title down, what tells the block from all others in the folder."""
    topic: str
    """What its caption, or the sentence before it, adds to the trail."""
    scale: str
    """The words that put its numbers in thousands or millions."""
    doubts_scale: bool
    """The page gives a scale, which may or may not be meant for all of this block."""
    mentions_a_scale: bool
    """The page speaks of thousands or millions at all, as in "sales rose by $2 million"."""
    is_an_example: bool
    page: str
    """Its name, if its title alone could mean another page."""


def scope_of(context: Context, *more: str, without: int = 0) -> str:
    """As a question says it. The last `without` headings are left to the question's subject."""
    trail = context.trail[: len(context.trail) - without]
    said = " > ".join(filter(None, (context.page, *trail, context.topic, *more)))
    return said.translate(str.maketrans('[]{}|"', "()()/'"))


def without_scale(text: str) -> str:
    return " ".join(_SCALE.sub("", text).split())


def in_context(document: Document, *, has_namesake: bool) -> Iterator[tuple[Block, Context]]:
    blocks = document.blocks
    leads = [_lead_in(blocks, at) for at in range(len(blocks))]
    paths = defaultdict(set)
    for block in blocks:
        paths[_shortened(block.headings)].add(block.headings)
    scales = [
        _Scale(found[0], _is_for_one_table(block, after), block.headings)
        for block, after in zip_longest(blocks, blocks[1:])
        for found in _SCALE.finditer(block.text if block.kind == "prose" else "")
    ]
    prose = [block.text for block in blocks if block.kind == "prose"]
    sums = {x for text in prose for x in _SCALED_SUM.findall(text)}
    mentions_a_scale = bool(scales) or any(map(HINT_OF_A_SCALE.search, prose))
    page = str(PurePosixPath(document.page).with_suffix("")) if has_namesake else ""
    for at, (block, lead) in enumerate(zip(blocks, leads, strict=True)):
        short = _shortened(block.headings)
        trail = short if len(paths[short]) == 1 else _tidied(block.headings)
        before = blocks[at - 1].text if at and _adjoins(blocks[at - 1], block) else ""
        near = (block.caption, before, *reversed(block.headings))
        scale = next((found[0] for text in near if (found := _SCALE.search(text))), "")
        scale = scale or _general_scale(scales, block.headings)
        may_be_scaled = bool(scales) or _has_a_sum_of(block, sums)
        said = (block.caption, lead, *block.headings[1:][-1:])
        yield (
            block,
            Context(
                trail=trail,
                topic=_topic(block.caption or lead, trail),
                scale=scale.strip(", "),
                doubts_scale=says(scale, "counts") if scale else may_be_scaled,
                mentions_a_scale=mentions_a_scale or bool(scale),
                is_an_example=any(has_phrase(text, "examples") for text in said),
                page=page,
            ),
        )


class _Scale(NamedTuple):
    words: str
    leads_a_table: bool
    headings: tuple[str, ...]


def _has_a_sum_of(block: Block, sums: set[str]) -> bool:
    """The prose may say "$8.6 million" of what a cell gives as "$8.6" or as "8,612"."""
    cells = {cell.strip("$£€()- ") for entry in block.entries for cell in entry.cells}
    thousands = (int(x.replace(",", "")) / 1000 for x in cells if _THOUSANDS.fullmatch(x))
    return not sums.isdisjoint([*cells, *(f"{x:.{n}f}" for x in thousands for n in (1, 2))])


def _is_for_one_table(block: Block, after: Block | None) -> bool:
    leads = after is not None and after.kind == "table" and _adjoins(block, after)
    return leads and not re.search(r"(?i)\b(?:all|tabular) (?:amounts|figures)", block.text)


def _general_scale(scales: Sequence[_Scale], headings: tuple[str, ...]) -> str:
    """One that is said in the block's own section or above it, and not of some other table."""
    above = [
        scale.words
        for scale in scales
        if headings[: len(scale.headings)] == scale.headings and not scale.leads_a_table
    ]
    return above[0] if len({measure_of_title(words).scale for words in above}) == 1 else ""


def _adjoins(before: Block, block: Block) -> bool:
    return before.kind == "prose" and before.headings == block.headings


def _lead_in(blocks: Sequence[Block], at: int) -> str:
    """The sentence that announces the block, or a line that stands over it like a heading."""
    if not at or not _adjoins(blocks[at - 1], blocks[at]):
        return ""
    text = blocks[at - 1].text
    *earlier, last = split_sentences(text) or [""]
    is_short = len(last.split()) <= _LONGEST_LABEL
    if has_phrase(last, "examples") or (_POINTER.search(last) and not last.startswith("Here")):
        return last
    if last.endswith(":"):
        # Any other sentence would only lengthen the questions, and change them when it is edited.
        is_telling = has_phrase(last, "conditions") or re.search(r"\b(?:19|20)\d\d\b", last)
        return last if is_telling or is_short or _has_a_twin(blocks, at) else ""
    return last if is_short and not earlier and text[-1] not in ".?!" and ": " not in text else ""


def _has_a_twin(blocks: Sequence[Block], at: int) -> bool:
    """Whether a block nearby, under the same headings, has the same header or first label."""
    own = blocks[at]
    near = (*blocks[max(0, at - _NEARBY) : at], *blocks[at + 1 : at + _NEARBY])
    return any(x.headings == own.headings and _opening(x) == _opening(own) for x in near)


def _opening(block: Block) -> str:
    return block.entries[0].text.partition(":")[0]


def _topic(lead: str, trail: tuple[str, ...]) -> str:
    topic = " ".join(_POINTER.sub(" ", without_scale(lead)).split()).strip(" :.,")
    known = {word.removesuffix("s") for word in words_of(" ".join(trail))}
    new = [x for x in words_of(topic) if x not in PAGE_WORDS["fillers"]]
    adds = any(word.removesuffix("s") not in known for word in new)
    return topic if adds and len(topic.split()) <= _LONGEST_TOPIC and GAP not in topic else ""


def _shortened(headings: tuple[str, ...]) -> tuple[str, ...]:
    return _tidied((headings[0], *headings[1:][-_NEAREST_HEADINGS:]))


def _tidied(headings: tuple[str, ...]) -> tuple[str, ...]:
    """Without their numbers, so that a new section changes no question of the later ones."""
    bare = (_NUMBERING.sub("", heading.replace(GAP, "")).strip(" :") for heading in headings)
    return tuple(dict.fromkeys(filter(None, bare)))
