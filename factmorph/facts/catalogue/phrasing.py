"""Default English for a relation of which only the name and the sort of value are known."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from factmorph.facts.catalogue import lexicon
from factmorph.facts.catalogue.heading_words import (
    AFTER_THE_HEAD,
    ENDS_IN_A_PREPOSITION,
    PREPOSITION,
    as_a_noun,
    head_of,
    is_a_period,
    is_adjective,
    is_cryptic,
    is_participle,
    is_plural,
    is_verbal,
    spoken,
    without_marks,
)
from factmorph.facts.catalogue.schema import Value
from factmorph.facts.catalogue.value_kinds import DURATIONS, Sort, kind_of_value, sort_of
from factmorph.text.amounts import read_amount

LINE_ITEM = "line item"
"""What the rows of a statement are. Each measures something else, so they are not compared."""

_IN_A_YEAR = re.compile(r"(?P<noun>\D+?) (?:in )?\(?(?P<year>(?:1[5-9]|20)\d\d(?:[-–/]\d\d)?)\)?")
_PLURAL = {"is": "are", "was": "were"}
_LONGEST_HEADING = 7


class Phrasing(NamedTuple):
    wording: str
    ask: str = ""
    ask_any: str = ""
    noun: str = ""
    """What two rows are compared by, as in "the weight of"."""


def phrasing(name: str, values: Sequence[str], kind: str = "") -> Phrasing:
    """`kind` is what the rows are. A name that fits no sentence is quoted."""
    name = without_marks(name)
    quoted = _of_a_noun(f'"{name}" value', "amount", kind)
    return natural_phrasing(name, values, kind) or quoted


def natural_phrasing(name: str, values: Sequence[str], kind: str = "") -> Phrasing | None:
    """None for a name such as "Gr" or "Against", of which no one would make a question."""
    if not any(text[:1].isdecimal() for text in values):  # Then a # points to a footnote.
        name = re.sub(r"(?<=[a-z])#$", "", name)
    name, value = spoken(name), kind_of_value(values)
    if value == "flag":
        return Phrasing(_of_a_flag(name, kind))
    sort = sort_of(values, value)
    if is_a_period(name):
        noun = "entry" if sort == "text" else "figure"
        thing = f"the {noun} for {{subject}} in {name}"
        return Phrasing(f"{thing} [was] {{object}}", f"What was {thing}?", f"Name one {thing[4:]}.")
    if (dated := _IN_A_YEAR.fullmatch(name)) and kind not in lexicon.OCCASIONS:
        said = natural_phrasing(dated["noun"], values, kind)
        return _in_the_year(said.noun, dated["year"]) if said and said.noun else None
    if not name or len(name.split()) > _LONGEST_HEADING or is_cryptic(name):
        return None
    if is_verbal(name, sort):
        return None if kind in lexicon.OCCASIONS else _of_a_verb(name, sort, value)
    if name == "money" and kind in lexicon.COMPETITORS:
        name = "prize money"
    if kind == "date" and name in ("year", "season"):
        return None
    if sort == "time" and (event := _of_an_event(name, value)):
        return event
    noun = as_a_noun(name, sort, values)
    if kind in lexicon.OCCASIONS and noun == "name":
        wording = "the name listed for {subject} [is] {object}"
        return _asked(wording, "Which name is listed for {subject}?")
    is_vague = kind in lexicon.OCCASIONS and noun in ("number", "type")
    return _of_a_noun(noun, sort, kind) if noun and not is_vague else None


def comparisons(name: str, values: Sequence[str], kind: str) -> dict[str, tuple[str, str]]:
    """For each key of the catalogue that compares two things: a relation's name and wording."""
    said, is_date = phrasing(name, values, kind), kind_of_value(values) == "date"
    if kind == LINE_ITEM or not _has_an_order(said.noun, values, kind):
        return {}
    is_price = any(amount.is_price for amount in filter(None, map(read_amount, values)))
    if is_price and said.noun in ("price", "cost") and kind not in lexicon.OCCASIONS:
        orders = [(x, f"{{subject}} [is] {x}") for x in ("cheaper than", "more expensive than")]
    elif said.noun:
        link, is_ = _link(said.noun, kind)
        is_, that = (_PLURAL[is_], "those") if is_plural(said.noun) else (is_, "that")
        orders = [
            (
                f"{x} {said.noun}",
                f"the {said.noun} {link} {{subject}} [{is_}] {x} than {that} {link}",
            )
            for x in (("earlier", "later") if is_date else ("less", "greater"))
        ]
    elif is_date and said.ask.startswith("When"):
        clause = said.wording.removesuffix(" {object}").rpartition(" ")[0]
        verb = re.sub(" (on|in|at)$", "", without_marks(name))
        orders = [(f"{verb} {x}", f"{clause} {x}") for x in ("before", "after")]
    else:
        return {}
    worded = ((called, f"{clause} {{object}}") for called, clause in orders)
    return dict(zip(("less", "more"), worded, strict=True))


def _has_an_order(noun: str, values: Sequence[str], kind: str) -> bool:
    """Whether people would compare two rows by it, and agree on which is less."""
    if noun == "date":  # That week 1 comes before week 2 needs no table.
        return kind not in {*lexicon.OCCASIONS, *lexicon.COMPETITORS, "stage"}
    if head_of(noun) in ("frequency", "speed", "pace"):  # Every 20 minutes is more than every 30.
        return not any(x.scale[0] in DURATIONS for x in filter(None, map(read_amount, values)))
    return head_of(noun) not in lexicon.LABELS


def says_yes_or_no(name: str) -> bool:
    """Whether it reads as a claim about a row, as "in stock" and "has wifi" do."""
    return not _of_a_flag(spoken(name), "").startswith("{subject} [has|") or name[:4] == "has "


def _of_an_event(name: str, value: Value) -> Phrasing | None:
    """Such as "available since", or of a part of the row: "term started" or "keel laid"."""
    state, _, bound = name.rpartition(" ")
    if bound in ("since", "until") and (is_adjective(state) or is_participle(state)):
        question = f"{bound.title()} when is {{subject}} {state}?"
        return _asked(f"{{subject}} [is] {name} {{object}}", question)
    noun, _, verb = name.partition(" ")
    if " " in verb or not is_participle(verb) or is_plural(noun):
        return None
    said = _when(verb, "on" if value == "date" else "in")
    wording, ask, ask_any, _ = (x.replace("{subject}", f"the {noun} of {{subject}}") for x in said)
    return Phrasing(wording, ask, ask_any)


def _of_a_verb(name: str, sort: Sort, value: Value) -> Phrasing | None:
    found = ENDS_IN_A_PREPOSITION.fullmatch(name)
    words, preposition = found.groups() if found else (name, "")
    if sort == "time" and preposition in ("", "on", "in", "at") and "/" not in name:
        words = re.sub(r"^(?:date|year) ", "", words)
        return _when(words, preposition or ("on" if value == "date" else "in"))
    if sort == "count" and name in lexicon.MADE:
        wording = f"the number {name} of {{subject}} [is] {{object}}"
        return _asked(wording, f"How many of {{subject}} were {name}?")
    if re.fullmatch(r"[a-z]+[^su]s", words):
        return _of_a_present_verb(words, preposition, sort)
    is_described = any(is_participle(x) or is_adjective(x) for x in words.split())
    if not preposition or value == "amount" or (sort == "time" and not is_described):
        return None
    was = "was" if sort == "time" or name.startswith(("was ", "born ")) else "is"
    if preposition == "by" and words in lexicon.DEEDS:
        question = f"Who {lexicon.DEEDS[words]} {{subject}}?"
        return _asked(f"{{subject}} [was] {name} {{object}}", question)
    wording = f"{{subject}} [{was}] {words} {preposition} {{object}}"
    return _asked(wording, _about_the_object(f"{was} {{subject}} {words}", preposition))


def _when(words: str, preposition: str) -> Phrasing:
    verb, space, rest = words.partition(" ")
    if base := lexicon.PAST_VERBS.get(verb):
        said, clause = f"[{verb}|did {base}]{space}{rest}", f"did {{subject}} {base}{space}{rest}"
    elif re.fullmatch(r"[a-z]+[^su]s", words):
        said, clause = f"[{words}|does {words[:-1]}]", f"does {{subject}} {words[:-1]}"
    else:
        said, clause = f"[was] {words}", f"was {{subject}} {words}"
    return _asked(f"{{subject}} {said} {preposition} {{object}}", f"When {clause}?")


def _of_a_present_verb(verb: str, preposition: str, sort: Sort) -> Phrasing | None:
    clause = f"does {{subject}} {verb[:-1]}"
    wording = " ".join(f"{{subject}} [{verb}|does {verb[:-1]}] {preposition} {{object}}".split())
    if not preposition:
        return _asked(wording, f"{'How many' if sort == 'count' else 'What'} {clause}?")
    if sort == "amount" and preposition in ("in", "within"):
        return _asked(wording, f"How soon {clause}?")
    is_text = sort in ("text", "time")
    return _asked(wording, _about_the_object(clause, preposition)) if is_text else None


def _about_the_object(clause: str, preposition: str) -> str:
    """Things come in colours, and are available in sizes."""
    if preposition in ("in", "at") and not clause.endswith((" come", " available")):
        return f"Where {clause}?"
    if clause.rpartition(" ")[2] in lexicon.MOVED and preposition in ("from", "to"):
        return f"Where {clause} {preposition}?"
    asker = "Who or what" if preposition in ("by", "to", "under") else "What"
    return f"{asker} {clause} {preposition}?"


def _asked(wording: str, question: str, noun: str = "") -> Phrasing:
    return Phrasing(wording, question, f"{question} Name one.", noun)


def _link(noun: str, kind: str) -> tuple[str, str]:
    """The word between a noun and the row's name, and the tense: the score "on" a date "was"."""
    link, is_ = lexicon.OCCASIONS.get(kind, ("of", "is"))
    head, sort_of_row = head_of(noun), kind.rpartition(" ")[2]
    if link != "of":
        if kind in ("week", "round", "match", "occasion"):
            link = lexicon.AT_A_MATCH.get(noun, link) if kind != "occasion" else link
            link = "of" if noun in lexicon.OWN_TO_AN_OCCASION else link
        return link, is_
    if head != AFTER_THE_HEAD.sub("", noun).rpartition(" ")[2]:
        return "by" if noun.endswith((" served", " used", " offered", " played")) else "for", is_
    if any(sort_of_row in kinds and head in nouns for kinds, nouns in lexicon.NOT_ITS_OWN):
        return "for", is_
    return "in" if noun == "role" and sort_of_row in lexicon.PRODUCTIONS else link, is_


def _of_a_noun(noun: str, sort: Sort, kind: str) -> Phrasing:
    if kind == "match" and (on := lexicon.PLAYED.get(noun)):
        question = f"{on.title()} which {noun} was {{subject}} played?"
        return _asked(f"the {noun} of {{subject}} [was] {{object}}", question, noun)
    noun = noun.removesuffix(" in the final") if kind == "match" else noun
    link, is_ = _link(noun, kind)
    counted, head = noun.removeprefix("number of "), head_of(noun)
    is_countable = is_plural(counted) and head_of(counted) not in lexicon.UNCOUNTED
    if is_countable and sort == "count" and not re.match(r"average|mean|max|min", counted):
        return _how_many(counted, kind)
    if is_several := is_plural(noun):
        is_ = _PLURAL[is_]
    is_person = sort == "text" and (
        lexicon.PEOPLE & {head.lower(), head.lower().removesuffix("s")}
        or re.match(r"(?:winning|leading) \w+ers?\b", noun)
    )
    is_event = sort == "time" and " of " in noun and not re.search("date|year|day|time", noun)
    asker = "Who" if is_person else "When" if is_event else "What"
    thing = f"{noun} {link} {{subject}}"
    if link == "of" and " for " in noun:
        return _asked(
            f"{{subject}}'s {noun} [{is_}] {{object}}", f"{asker} {is_} {{subject}}'s {noun}?"
        )
    return Phrasing(
        f"the {thing} [{is_}] {{object}}",
        f"{asker} {is_} the {thing}?",
        f"Name one {'of the ' * is_several}{thing}.",
        noun,
    )


def _in_the_year(noun: str, year: str) -> Phrasing:
    thing, was = f"the {noun} of {{subject}} in {year}", "were" if is_plural(noun) else "was"
    return _asked(f"{thing} [{was}] {{object}}", f"What {was} {thing}?")


def _how_many(things: str, kind: str) -> Phrasing:
    link, is_ = lexicon.OCCASIONS.get(kind, ("of", "is"))
    wording = f"the number of {things} {link} {{subject}} [{is_}] {{object}}"
    things = things.removeprefix("total ")
    noun, _, last = things.rpartition(" ")
    if kind in lexicon.OCCASIONS:
        are = _PLURAL[is_]
        rest = f"{noun} {are} {last}" if is_participle(last) else f"{things} {are} there"
        rest += f" {link} {{subject}}"
    elif last in lexicon.ACHIEVED and noun != "lives":
        rest = f"{noun} has {{subject}} {last}"
    elif last in ("included", "allowed", "available", "lost"):
        rest = f"{noun} {'were' if last == 'lost' else 'are'} {last} with {{subject}}"
    elif noun and is_participle(last):
        rest = f"{noun} were {last} for {{subject}}"
    elif found := re.fullmatch(r"(.+) (in stock|on order|on hand)", things):
        rest = f"{found[1]} of {{subject}} are {found[2]}"
    else:
        rest = f"{things} does {{subject}} have"
    return _asked(wording, f"How many {rest}?", f"number of {things}")


def _of_a_flag(name: str, kind: str) -> str:
    first, _, rest = name.partition(" ")
    before, _, last = name.rpartition(" ")
    if first in ("is", "was", "can") and rest:
        return f"{{subject}} [{first}] {rest}"
    if first in ("has", "have", "with") and rest:
        return f"{{subject}} [has|does have] {rest}"
    base = first.removesuffix("s")
    is_noun = first == base and base in ("cover", "seat", "sleep", "support", "use", "fit", "work")
    if rest and base in lexicon.VERBS and not is_noun and not is_participle(last):
        return f"{{subject}} [{base}s|does {base}] {rest}"
    if before and last in ("allowed", "included", "required", "available", "supported", "accepted"):
        link = "with" if last == "included" else lexicon.OCCASIONS.get(kind, ("for",))[0]
        return f"{before} [{'are' if is_plural(before) else 'is'}] {last} {link} {{subject}}"
    # "Sold out" and "made in Italy" say what it is, but "heated seats" what it has.
    goes_on = re.match(rf"(?:{PREPOSITION}|out|\w+ly)\b", rest)
    is_state = first in ("in", "on", "for", "out", "under") and rest
    described = (last, first) if goes_on else (last,)
    if is_state or any(is_participle(word) or is_adjective(word) for word in described):
        return f"{{subject}} [is] {name}"
    article = ("an " if name[:1] in "aeio" else "a ") if last in lexicon.COUNTABLE else ""
    return f"{{subject}} [has|does have] {article}{name}"
