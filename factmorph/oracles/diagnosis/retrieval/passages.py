"""A context cut into headings, rows, fields and clauses, and what each of those is about."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from factmorph.reader.reply.markup import typed
from factmorph.reader.vocabulary import AUXILIARIES, DISTINGUISHING
from factmorph.reader.words import Span, Word, names_in, words_of
from factmorph.records.replies import Context
from factmorph.text.dates import MONTHS
from factmorph.text.sentences import split_sentences
from factmorph.text.words import word_set

ClauseKind = Literal["heading", "row", "field", "prose"]

_HEADING = re.compile(r"(#{1,6}) +(.*)")
_BULLET = re.compile(r"^(?:[-*+•>]|\d{1,2}[.)]) +")
_CELL = re.compile(r"\||\t")
_LABEL = re.compile(r"""\W{0,4}(\w[\w ()/-]{0,40}?)["']? ?[:=](?: |["'])""")
_CLAUSE_END = re.compile(r"[,;] | (?:and|but|while|whereas|[–—]) ")
_TAG = re.compile(r"</?[a-zA-Z][^<>]{0,200}>")
_BLOCK_TAG = re.compile(r"</?(?:p|div|li|tr|br|h\d)\b[^<>]{0,200}>", re.IGNORECASE)
_WORDS_IN_A_HEADING = 6
_LONGEST_SENTENCE = 2000
_UNMARKED = 7
"""The level of a heading that has no # before it."""

Topic = Literal["own", "other", "unsure", "none"]

_EDITIONS = word_set("pro max plus mini lite ultra air classic premium deluxe junior jr sr go")
_OF_ALL = word_set("all every each")
_GENERIC = frozenset(
    word.stem
    for word in words_of(
        """product device item model unit plan name price pricing cost costs list retail spec specs
        specifications technical overview details features summary description general information
        info facts key faq policy manual guide sheet datasheet page md txt pdf html docx """
        + " ".join(MONTHS)
    )
)

_POINTING = word_set("it its he his she her they their this these them him")
_NAMING_FIELDS = word_set("name product title item model plan")


class Clause(NamedTuple):
    text: str
    words: tuple[Word, ...]
    kind: ClauseKind
    label: tuple[Word, ...] = ()
    """Of a field: the words before its colon."""
    level: int = 0
    """Of a heading. The title has 0."""
    opens_sentence: bool = True


class PassageSentence(NamedTuple):
    whole: Clause
    clauses: tuple[Clause, ...]


@lru_cache(maxsize=1024)
def sentences_of(context: Context) -> tuple[PassageSentence, ...]:
    text = _TAG.sub(" ", re.sub(r"</t[dh]>", "|", _BLOCK_TAG.sub("\n", context.text)))
    title = [_undivided(typed(context.title), "heading")] if context.title else []
    lines = (sentence for line in _lines(text) for sentence in _in_line(line))
    return tuple(sentence for sentence in (*title, *lines) if sentence.whole.words)


def _lines(text: str) -> Iterator[str]:
    """A sentence that was wrapped is joined again."""
    pending = ""
    for raw in text.splitlines():
        line = raw.replace("**", "").strip()
        is_long = len(pending.split(maxsplit=_WORDS_IN_A_HEADING)) > _WORDS_IN_A_HEADING
        runs_on = (is_long or line[:1].islower()) and pending[-1:] not in ".!?:|"
        starts_anew = _LABEL.match(line) or _BULLET.match(line) or _CELL.search(line)
        if runs_on and line[:1] not in "#" and not starts_anew and not pending.startswith("#"):
            pending += f" {line}"
        else:
            yield pending
            pending = line
    yield pending


def _in_line(line: str) -> Iterator[PassageSentence]:
    is_short = len(line) <= _LONGEST_SENTENCE
    if is_short and (heading := _HEADING.fullmatch(line)):
        yield _undivided(typed(heading[2]), "heading", len(heading[1]))
        return
    cells = [cell.strip() for cell in _CELL.split(line) if cell.strip()]
    if is_short and len(cells) > 2:
        yield _undivided(typed(" | ".join(cells)), "row")
        return
    text = typed(": ".join(cells))
    words = text.split()
    if len(words) <= _WORDS_IN_A_HEADING and _is_title(text) and not _LABEL.match(text):
        yield _undivided(text, "heading", _UNMARKED)
        return
    for sentence in split_sentences(_BULLET.sub("", text)):
        for start in range(0, len(sentence), _LONGEST_SENTENCE):
            yield _divided(sentence[start : start + _LONGEST_SENTENCE])


def _is_title(text: str) -> bool:
    return (
        text[:1].isupper() and text[-1] not in ".!?" and not re.search(r"[$€£]| (?:is|has) ", text)
    )


def _undivided(text: str, kind: ClauseKind, level: int = 0) -> PassageSentence:
    whole = Clause(text, tuple(words_of(text)), kind, level=level)
    return PassageSentence(whole, (whole,))


def _divided(text: str) -> PassageSentence:
    parts = enumerate(_CLAUSE_END.split(text))
    clauses = (_clause(part, opens_sentence=at == 0) for at, part in parts)
    return PassageSentence(_clause(text, opens_sentence=True), tuple(x for x in clauses if x.words))


def _clause(text: str, *, opens_sentence: bool) -> Clause:
    label = tuple(words_of(found[1])) if (found := _LABEL.match(text)) else ()
    kind: ClauseKind = "field" if label else "prose"
    return Clause(text, tuple(words_of(text)), kind, label, opens_sentence=opens_sentence)


class SubjectMention(NamedTuple):
    span: Span
    topic: Topic


class Subject:
    """A fact's subject in a clause, told apart from things with a name like its own."""

    def __init__(
        self, names: Sequence[str], relations: Sequence[str], values: Sequence[str]
    ) -> None:
        self._names = [words for name in names if (words := words_of(name))]
        self.keys = {word.key for name in self._names for word in name}
        self._generic = _GENERIC | _stems(relations)
        self._ordinary = self._generic | _stems(values)

    def mentions(self, clause: Clause) -> Iterator[SubjectMention]:
        """Each place where one of its names stands, if only as a part of a longer name."""
        words = clause.words
        for name in self._names:
            for first in range(len(words) - len(name) + 1):
                span = Span(first, first + len(name) - 1)
                if _spells(span.of(words), name, any_case=clause.kind == "heading"):
                    yield self._extended(span, words)

    def is_ordinary(self, word: Word) -> bool:
        return word.stem in self._ordinary or not word.is_content or word.is_number

    def tells_of_something(self, heading: Sequence[Word]) -> bool:
        """Unlike "Prices". A heading may name the fact's value, and so be about that."""
        return any(
            x.is_content and not x.is_number and x.stem not in self._generic for x in heading
        )

    def is_among(self, words: Sequence[Word]) -> bool:
        """Whether words speak of its whole kind, as "all" and "our kettles" do."""
        plurals = {"products", *(f"{name[-1].key}s" for name in self._names)}
        return words[0].key in _OF_ALL or any(word.key in plurals for word in words)

    def names_among(self, words: Sequence[Word]) -> list[Span]:
        """The runs of capitalised words that are no unit, heading or part of the fact."""

        def is_unit(span: Span) -> bool:
            word, following = words[span.first], words[span.last + 1 : span.last + 2]
            is_code = bool(following) and following[0].is_number and following[0].gap in ("", "-")
            return (
                span.first == span.last
                and len(word.text) <= 3
                and not is_code
                and (
                    word.text.isupper()
                    or not word.text.istitle()
                    or words[span.first - 1].is_number
                )
            )

        return [
            span
            for span in names_in(words)
            if not all(map(self.is_ordinary, span.of(words))) and not is_unit(span)
        ]

    def kinship(self, name: Sequence[Word]) -> Literal["short", "sibling"] | None:
        """Of the Aurora Kettle, "Aurora" is a short form, and "Borealis Kettle" a sibling."""
        keys = {word.key for word in name if word.key in self.keys or not self.is_ordinary(word)}
        if keys.isdisjoint(self.keys):
            return None
        left_out = (word for word in self._names[0] if word.key not in keys)
        return "short" if keys <= self.keys and not any(map(_tells_apart, left_out)) else "sibling"

    def _extended(self, span: Span, words: Sequence[Word]) -> SubjectMention:
        first = words[span.first]
        before = words[span.first - 1] if span.first and first.joined else None
        if before and before.is_proper and before.key in DISTINGUISHING | _EDITIONS:
            return SubjectMention(span, "other")
        after = next((word for word in words[span.last + 1 : span.last + 2] if word.joined), None)
        if (
            after
            and _tells_apart(after)
            and (after.is_number or not after.text.islower() or first.text.islower())
        ):
            return SubjectMention(Span(span.first, span.last + 1), "other")
        is_longer = after and after.is_proper and not self.is_ordinary(after)
        return SubjectMention(span, "unsure" if is_longer else "own")


def _stems(texts: Iterable[str]) -> set[str]:
    return {word.stem for text in texts for word in words_of(text)}


def _spells(said: Sequence[Word], name: Sequence[Word], *, any_case: bool) -> bool:
    """The plan called Team is not every team."""
    if len(name) == 1 and name[0].is_proper and said[0].text.islower() and not any_case:
        return False
    return all(x.key in (y.key, f"{y.key}s") for x, y in zip(said, name, strict=True))


def _tells_apart(word: Word) -> bool:
    """What one product of a line has after its name, and the next lacks."""
    return word.is_number or word.key in _EDITIONS or (word.text.isupper() and len(word.key) <= 2)


class TopicTracker:
    """Follows the topic through a passage, clause by clause."""

    def __init__(self, subject: Subject, *, filed_under: bool) -> None:
        """`filed_under` says that the passage's source is named after the subject."""
        self._subject = subject
        self._topic: Topic = "own" if filed_under else "none"
        self._level = 0 if filed_under else None
        """Of the heading that names the subject, while its section lasts."""
        self._named_by: list[str] = []
        """The label of the field that named the subject last."""
        self.has_met_subject = filed_under

    def read(self, clause: Clause) -> Topic:
        """The topic of this clause. What it leaves for the next may be less sure."""
        found = {mention.topic for mention in self._subject.mentions(clause)}
        named: Topic | None = next((x for x in ("own", "unsure", "other") if x in found), None)
        if clause.kind == "heading" and self._level is not None and clause.level <= self._level:
            self._level = None
        if named:
            self.has_met_subject |= named != "other"
            if clause.kind == "heading" and named == "own":
                self._level = clause.level
            if named == "own" and clause.label:
                self._named_by = [word.key for word in clause.label]
            self._topic = "unsure" if clause.kind == "row" else named
            return named
        if clause.kind == "heading":
            return self._heading(clause)
        if clause.kind == "row":
            return "other" if self._subject.names_among(clause.words) else "unsure"
        return self._field(clause) if clause.kind == "field" else self._prose(clause)

    def _heading(self, clause: Clause) -> Topic:
        names = self._subject.names_among(clause.words)
        if names:
            name = names[0].of(clause.words)
            is_sure = self._level is None and (len(name) > 1 or clause.level < _UNMARKED)
            self._topic = self._topic_of(name, is_sure=is_sure)
        elif self._level is not None:
            self._topic = "own"
        elif not self.has_met_subject and self._subject.tells_of_something(clause.words):
            self._topic = self._topic_of(clause.words, is_sure=True)
        return self._topic

    def _field(self, clause: Clause) -> Topic:
        label, rest = clause.label, clause.words[len(clause.label) :]
        keys = [word.key for word in label]
        if self._topic == "own" and keys == ["title"] != self._named_by:
            return "own"  # Below a person's name, it is a job.
        if rest and _NAMING_FIELDS.issuperset(keys):
            self._topic = self._topic_of(rest, is_sure=True)
        elif self._subject.kinship(label):
            self._topic = self._topic_of(label, is_sure=True)
        elif not any(map(self._subject.is_ordinary, (x for x in label if x.is_content))):
            # Another attribute, or another thing in a list.
            return "unsure" if self.has_met_subject or not label[0].is_proper else "other"
        return self._topic

    def _prose(self, clause: Clause) -> Topic:
        words, subject = clause.words, self._subject
        lead = next((at for at, word in enumerate(words) if not subject.is_ordinary(word)), None)
        if lead is None or any(word.key in _POINTING for word in words[:lead]):
            return self._topic
        names = subject.names_among(words)
        opening = next((span for span in names if span.first <= lead <= span.last), None)
        if opening and _is_spoken_of(opening, clause):
            name = opening.of(words)
            is_sure = len(name) > 1 or bool(name[0].article) or not self.has_met_subject
            # "Hana Sato designed it. It costs..." goes on about the subject, or does it?
            topic = self._topic_of(name, is_sure=True)
            stays = subject.kinship(name) or (is_sure and not self.has_met_subject)
            self._topic = topic if stays else "unsure"
            points_back = any(word.key in _POINTING for word in words)
            return "unsure" if topic == "other" and points_back and self.has_met_subject else topic
        if not self.has_met_subject and any(span.first for span in names):
            return (
                "unsure" if any(subject.kinship(x.of(words)) == "short" for x in names) else "other"
            )
        is_a_part = lead == 0 and words[0].article == "the" and words[0].key not in subject.keys
        return "unsure" if is_a_part and self._topic == "own" else self._topic

    def _topic_of(self, name: Sequence[Word], *, is_sure: bool) -> Topic:
        kinship = self._subject.kinship(name)
        if kinship == "short":
            return "own" if self._topic == "own" else "unsure"
        return "other" if kinship or is_sure or not self.has_met_subject else "unsure"


def _is_spoken_of(name: Span, clause: Clause) -> bool:
    """As in "Borealis costs" and "the price of Borealis", but not "Made in" or "in Oslo"."""
    words = clause.words
    if name.first:
        return words[name.first - 1].key in ("of", "for")
    following = words[name.last + 1 : name.last + 2]
    if name.last or words[0].article or not clause.opens_sentence or not following:
        return True
    word = following[0]
    if words[0].key.endswith(("s", "ed")) and word.is_number:
        return False  # "Weighs 2 kg"
    return not word.article and (word.is_content or word.key in AUXILIARIES)
