"""What each part of a passage is about: a fact's subject, something else, or who knows."""

from collections.abc import Sequence

from factmorph.oracles.diagnosis.retrieval.passages import UNMARKED, Clause
from factmorph.oracles.diagnosis.retrieval.subjects import Subject, Topic
from factmorph.reader.vocabulary import AUXILIARIES
from factmorph.reader.words import Span, Word
from factmorph.text.words import word_set

_POINTING = word_set("it its he his she her they their this these them him")
_NAMING_FIELDS = word_set("name product title item model plan")


class Reader:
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
            is_sure = self._level is None and (len(name) > 1 or clause.level < UNMARKED)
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
