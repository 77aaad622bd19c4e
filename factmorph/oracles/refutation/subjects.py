"""Following which things a text is about, through its sentences, lists and tables."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import pairwise

from factmorph.oracles.refutation.clauses import Clause, Doubt, clauses_in
from factmorph.oracles.refutation.index import FactIndex, Name, Thing
from factmorph.oracles.refutation.layout import Grid, Line, Stretch, blocks_of
from factmorph.oracles.refutation.mentions import (
    NOTHING,
    Mention,
    alluded_to,
    mentions_in,
    relatives_in,
    things_of,
)
from factmorph.reader.vocabulary import NATIONALITIES, PREPOSITIONS

_ONE_OF = re.compile(
    r"(?:and |but )?(?:(?:one|some|none) of (?:them|those|these)|number (?:one|two))", re.IGNORECASE
)
_ADDING = ("also", "instead")
_LONGEST_PHRASE = 5
_MOST_REMEMBERED = 40
_PASSED_DOWN: set[Doubt] = {"all", "time", "price", "amount"}


def sentences_of(text: str, index: FactIndex, topic: Sequence[Thing]) -> Iterator[list[Clause]]:
    """The clauses of each sentence or cell, with what they are about. `topic` is the question's."""
    discourse = _Discourse(index, topic)
    inherited: set[Doubt] = set()  # From the line above a list or table: "Last year's prices:".
    for block in blocks_of(text):
        discourse.enter(is_list=isinstance(block, Grid) or block.kind == "item")
        if isinstance(block, Grid):
            for things, cell in _cells(block, index):
                if things:
                    discourse.turn_to(things)
                yield discourse.read(cell, inherited)
            continue
        is_under_a_line = block.kind == "item" or not block.sentences[-1].text.endswith((".", "!"))
        inherited = inherited if is_under_a_line and block.kind != "heading" else set()
        for sentence in block.sentences:
            clauses = discourse.read(sentence, inherited)
            yield clauses
        if clauses and (block.kind == "heading" or block.sentences[-1].text.endswith(":")):
            inherited = clauses[-1].doubts & _PASSED_DOWN
        if clauses:
            discourse.take_as_heading(block, clauses)


def _cells(grid: Grid, index: FactIndex) -> Iterator[tuple[list[Thing], Stretch]]:
    """Each cell behind its label, with the things that it is of, if the table names any."""

    def things_in(cell: Stretch) -> list[Thing]:
        mentions = mentions_in(cell.text, index)
        is_name = all(x.is_known and not x.is_value for x in mentions)
        return things_of(mentions[:1]) if is_name else []

    header = grid.header
    across = list(map(things_in, header))
    # One row under headings that are all attributes is of the thing in question.
    is_of_one = len(grid.rows) == 1 and all(
        any(x.calls("before") for x in mentions_in(cell.text, index)) for cell in header
    )
    for row in filter(None, grid.rows):
        naming = next((at for at, cell in enumerate(row[:2]) if things_in(cell)), None)
        is_label = naming != 0 and any(x.cue for x in mentions_in(row[0].text, index))
        for at, cell in enumerate(row[: len(header)]):
            if is_label and at and cell.text and (across[at] or len(header) == 2):
                yield across[at], row[0].then(cell)
            elif not is_label and naming is not None and cell.text and header[at].text:
                yield things_in(row[naming]), cell if at == naming else header[at].then(cell)
            elif is_of_one and cell.text:
                yield [], header[at].then(cell)


class _Discourse:
    def __init__(self, index: FactIndex, topic: Sequence[Thing]) -> None:
        self._index = index
        self._topic = list(topic)
        self._recent = list(topic)
        """Of each table, those of the last sentence that named any."""
        self._named = list(topic)
        self._familiar: dict[str, list[Thing]] = {}
        """The common nouns that things may go by, such as "cheese"."""
        for thing in topic:
            self._call(thing, index.words_for(thing))
        self._last: Clause | None = None
        self._listed: list[Thing] | None = None
        self._stranger: Doubt | None = None
        """The doubt that holds since something outside the facts came up."""

    def enter(self, *, is_list: bool) -> None:
        """After a list or a table, "it" may be any thing in it, or the one in question."""
        if is_list and self._listed is None:
            self._listed = list(self._topic)
        elif not is_list and self._listed is not None:
            self._recent = _distinct(self._recent, self._listed)[:_MOST_REMEMBERED]
            self._listed = None

    def turn_to(self, things: Sequence[Thing]) -> None:
        self._recent, self._topic, self._stranger = list(things), list(things), None

    def take_as_heading(self, line: Line, clauses: Sequence[Clause]) -> None:
        """A line that is only a name says what the lines under it are about."""
        mentions = [each for clause in clauses for each in clause.mentions]
        is_bare = not any(x.is_value or x.cue or x.is_in("verbs") for x in mentions)
        if line.kind != "heading" and not (is_bare and line.sentences[-1].text[-1] not in ".!?"):
            return
        if things := things_of(mentions):
            self.turn_to(_distinct(things, _of_other_tables(self._recent, things)))
        elif all(x.word.is_proper and not x.is_known for x in mentions):
            self._stranger = "unnamed all"

    def read(self, sentence: Stretch, doubts: set[Doubt]) -> list[Clause]:
        mentions = mentions_in(sentence.text, self._index)
        self._settle_former_and_latter(mentions)
        clauses = clauses_in(sentence, mentions)
        own: list[Thing] = []
        named: list[Thing] = []
        stranger, carried = self._stranger, None
        if stranger == "unnamed price":  # Shipping is soon forgotten.
            self._stranger = None
        for clause in clauses:
            self._settle_names(clause)
            own = self._widened(own, clause)
            described = _absorb_descriptions(clause, self._familiar)
            clause.about = _distinct(own, _of_other_tables(self._recent + self._topic, own))
            clause.doubts |= doubts
            _follow_relative(clause)
            if any(x.key == "this" for x in clause.subject):  # "That is $21, and this one $38".
                clause.about = _distinct(clause.about, self._topic)
            doubt = carried if _lacks_a_subject(clause) else _doubt_of_subject(clause)
            clause.doubts.update(filter(None, [doubt]))
            if clause.has_value or clause.opener.word.article or clause.has("verbs", "pointers"):
                carried = doubt
            called = (x.word.stem for x in clause.subject if x.word.article == "the")
            clause.about = _distinct(*(self._familiar.get(x, ()) for x in called), clause.about)
            things = things_of(clause.mentions)
            if (found := _stranger_in(clause)) or things:
                stranger = self._stranger = found
            if stranger:
                clause.doubts.add(stranger)
            if things and _is_sideline(clause):
                clause.doubts.add("beside")
                own = _distinct(things, clause.about)
            elif things:
                own = _distinct(things, _of_other_tables(own, things))
            named += things
            for thing in (things or clause.about)[:1] if not stranger else ():
                self._call(thing, described)
        if named:
            self._recent = _distinct(own, named, _of_other_tables(self._recent, named))
            self._topic = self._topic or own
            if self._listed is not None:
                self._listed += named
        return clauses

    def _widened(self, own: list[Thing], clause: Clause) -> list[Thing]:
        """After "the relish" or "his manager", a pronoun may stand for that too."""
        clause.alluded = alluded_to(clause.mentions, self._index)
        said = self._last.mentions if self._last and not things_of(self._last.mentions) else ()
        relatives, self._last = relatives_in(said, own or self._recent, self._index), clause
        if not (others := [*clause.alluded, *relatives]):
            return own
        self._recent = _distinct(self._recent, others)
        return _distinct(own, _of_other_tables(self._recent, own), others)

    def _settle_former_and_latter(self, mentions: Sequence[Mention]) -> None:
        """Either word may be either of the last two things, whose order is easily misread."""
        things = [x for x in self._named if not self._index.is_linked_to(x.table)]
        latest = _distinct(things)[:2]
        for mention, after in pairwise([*mentions, NOTHING]):
            is_alone = after.is_value or (after.is_in("verbs") and not after.cue)
            points = mention.key == "latter" or (mention.key == "former" and is_alone)
            if points and mention.word.article == "the" and len(latest) == 2:
                mention.name, mention.things = Name(latest), latest
                mention.classes, mention.is_known = frozenset(), True

    def _settle_names(self, clause: Clause) -> None:
        for before, mention, after in clause.triples():
            if mention.name and _is_part_of_another_name(before, mention, after):
                mention.name, mention.things, mention.is_known = None, [], False
                mention.classes = frozenset({"other_things"})
            elif mention.things:
                mention.things = self._likeliest(mention, before)
                self._named = [mention.things[0], *self._named[:_MOST_REMEMBERED]]
                self._call(mention.things[0], self._index.words_for(mention.things[0]))

    def _call(self, thing: Thing, stems: Iterable[str]) -> None:
        for stem in stems:
            self._familiar[stem] = _distinct(
                [thing], self._familiar.get(stem, [])[:_LONGEST_PHRASE]
            )

    def _likeliest(self, mention: Mention, before: Mention) -> list[Thing]:
        """Of namesakes: the firm after "from", and else those most like what came up before."""
        things, index = mention.things, self._index
        if len(things) == 1:
            return things
        is_value = before.last.key in ("from", "by", "in", "under")
        things = [x for x in things if index.is_linked_to(x.table) == is_value] or things
        said = {word for thing in self._named[:2] for word in index.key(index.label(thing))}
        return sorted(things, key=lambda x: -len(said.intersection(index.key(index.label(x)))))


def _distinct(*groups: Sequence[Thing]) -> list[Thing]:
    return list(dict.fromkeys(thing for group in groups for thing in group))


def _of_other_tables(things: Sequence[Thing], than: Sequence[Thing]) -> list[Thing]:
    tables = {thing.table for thing in than}
    return [thing for thing in things if thing.table not in tables]


def _is_part_of_another_name(before: Mention, mention: Mention, after: Mention) -> bool:
    """As Chai is of "Chai Latte", "Vanilla Chai" and "Chai gift set"."""
    goes_on = after.is_unknown_name or after.is_in("other_things")
    if goes_on and after.follows_closely and not mention.last.text.endswith("'s"):
        return True
    # Any word has a capital at the start of a sentence.
    is_inside = before.start > 0 or before.is_in("ordinary", "other_things")
    is_adjective = before.word.key in NATIONALITIES
    return before.is_unknown_name and is_inside and mention.follows_closely and not is_adjective


def _absorb_descriptions(clause: Clause, familiar: Container[str]) -> list[str]:
    """Know the words that only describe the thing: "this smoky tea", "is a smoky tea"."""
    mentions, left, described = clause.mentions, 0, []
    for at, (before, mention, _) in enumerate(clause.triples()):
        is_predicate = before.is_copula and (mention.word.article or mention.key in ("our", "1"))
        is_apposition = at == 0 and _stands_beside_a_name(clause)
        if is_predicate or is_apposition or mention.key in ("this", "these", "those"):
            left = _LONGEST_PHRASE
        elif mention.is_value or mention.is_copula or mention.key in PREPOSITIONS - {"of"}:
            left = 0
        # "A whopping 39", "its cousin Chang".
        is_opened = mention.word.article or before.key in ("its", "our", "their")
        is_adjective = is_opened and any(x.is_value or x.things for x in mentions[at + 1 : at + 3])
        if mentions[at + 1 :] and mentions[at + 1].key in PREPOSITIONS:
            is_adjective = False
        is_familiar = mention.word.stem in familiar and mention.word.article not in ("a", "an")
        describes = left > 0 or is_adjective or is_familiar
        if describes and not mention.is_in("other_things", "services", "offers", "sums"):
            described += [mention.word.stem] * (left > 0 and not mention.is_known)
            mention.is_known = True
        left -= 1
    return described


def _stands_beside_a_name(clause: Clause) -> bool:
    """As in "Chai, our spiced tea, ..."."""
    opener, earlier = clause.opener, clause.earlier
    is_phrase = (opener.word.article or opener.key == "our") and not clause.has("copulas")
    return bool(is_phrase and earlier and earlier.mentions[-1].things and "," in opener.word.gap)


def _follow_relative(clause: Clause) -> None:
    """ "Which" and "who" stand for what comes just before them."""
    if clause.earlier and clause.opener.is_in("relatives"):
        last = clause.earlier.mentions[-1]
        clause.about = _distinct(last.things, _of_other_tables(clause.about, last.things))
        has_own_subject = things_of(clause.subject) or clause.has("speakers")
        if last.is_unknown_noun and not last.word.is_proper and not has_own_subject:
            clause.doubts.add("foreign")


def _lacks_a_subject(clause: Clause) -> bool:
    """As "and weighs 20 g" does, which has that of an earlier clause."""
    first = next((x for x in clause.mentions if not x.is_in("joints")), clause.opener)
    is_verb = first.is_in("verbs") or (first.cue and first.word.key.endswith(("s", "ed", "ing")))
    if clause.opener.key == "with" and first.is_value:
        return True
    return bool(is_verb) and not first.word.article and not clause.has("speakers")


def _doubt_of_subject(clause: Clause) -> Doubt | None:
    """Its subject may be something else, or a part of a thing: "the lid of the Kestrel"."""
    subject = clause.subject
    if clause.opener.key == "who":
        return None
    if _ONE_OF.match(clause.sentence.text, clause.opener.start):
        return "foreign"
    for at, mention in enumerate(subject):
        following = clause.mentions[at + 1 : at + 4]
        if mention.is_in("services", "other_things") and not mention.is_verb:
            return "foreign"
        if mention.is_in("choosers") and not things_of(subject) and not _counts(following):
            return "foreign"
        if mention.is_known or mention.is_in("joints", "conditions"):
            continue
        after = following[0] if following else mention
        is_tied = after.is_value or after.key in PREPOSITIONS or bool(after.word.article)
        is_tied = bool(is_tied or after.things or after.is_in("pointers", "speakers"))
        is_participle = mention.key.endswith("ing") and clause.earlier and after.word.article
        follows_pronoun = at and subject[at - 1].word.text.lower() in ("they", "he", "she")
        if (
            is_participle
            or follows_pronoun
            or (at and is_tied and mention.key.endswith(("s", "ing", "ed")))
        ):
            return None  # It is the verb.
        is_owned = any(x.things or x.key in ("its", "their", "his", "her") for x in subject[:at])
        owns = after.key in ("of", "for", "on") and (at > 0 or mention.word.article)
        leads_in = any(x.things or x.is_in("pointers", "speakers") for x in following)
        if is_owned or owns or not (leads_in or (at == 0 and _counts(following))):
            is_vague = not (
                is_owned
                or things_of(subject)
                or any(x.is_unknown_name and x.start for x in subject)
            )
            is_first_name = mention.is_unknown_name and after.is_in("verbs")
            return "vague" if is_vague and mention.word.article and not is_first_name else "foreign"
    return None


def _counts(mentions: Sequence[Mention]) -> bool:
    """As after "another" in "another 40 are on order"."""
    return (
        bool(mentions)
        and mentions[0].is_value
        and mentions[0].follows_closely
        and not mentions[0].is_price
    )


def _stranger_in(clause: Clause) -> Doubt | None:
    """The doubt that something outside the facts casts on a later "it"."""
    is_offered = False
    for before, mention, _ in clause.triples():
        is_object = before.is_in("suggestions", "verbs") and not before.is_copula
        is_brought_up = is_object or before.key in ("our", "for") or mention.word.article == "the"
        if mention.is_unknown_name and is_brought_up and mention.key not in NATIONALITIES:
            return "unnamed all"
        is_added = before.is_in("suggestions") or any(x.key in _ADDING for x in clause.mentions)
        if before.key == "about" and clause.opener.key in ("how", "what") and not mention.things:
            return "unnamed all"
        is_definite = before.key == "our" or mention.word.article == "the"
        if mention.is_unknown_noun and is_definite and is_added and mention not in clause.subject:
            return "unnamed all"
        if mention.is_in("other_things") and mention.word.stem != "gift":
            return "unnamed all"
        if is_offered and mention.word.article in ("a", "an") and not things_of(clause.mentions):
            return "unnamed all"
        is_offered = mention.word.stem in ("sell", "offer", "carr", "stock") and before.is_in(
            "speakers", "neutral"
        )
    if clause.doubts & {"foreign", "vague"} and any(x.is_price for x in clause.mentions):
        return "unnamed price"
    return "unnamed price" if any(x.is_in("services") for x in clause.subject) else None


def _is_sideline(clause: Clause) -> bool:
    """Whether its names may only be set beside the subject: "it goes well with Chang"."""
    earlier = clause.earlier
    first = next(at for at, each in enumerate(clause.mentions) if each.things)
    lead = clause.mentions[:first]
    tables = {x.table for x in earlier.mentions[-1].things} if earlier else set()
    is_listed = clause.mentions[first].things[0].table in tables
    return (is_listed and all(x.is_in("joints") for x in lead)) or any(
        x.is_in("sidelines") or x.key in ("as", "to", "like") for x in lead[-2:]
    )
