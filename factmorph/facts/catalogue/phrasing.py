"""Default English for a relation of which only the name and the sort of value are known."""

import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from factmorph.facts.catalogue import lexicon
from factmorph.facts.catalogue.schema import FLAGS, Value
from factmorph.text.amounts import read_amount
from factmorph.text.numerals import SMALL_NUMBERS
from factmorph.text.units import units_spelt

Sort = Literal["time", "count", "amount", "text"]
"""What values are to a question. A year is a time, and "5 seats" a count."""

LINE_ITEM = "line item"
"""What the rows of a statement are. Each measures something else, so they are not compared."""

_PREPOSITION = "in|at|on|by|to|of|for|from|with|within|under|as"
_ENDS_IN_A_PREPOSITION = re.compile(
    rf"(?:(?:is|was) )?(?P<words>.+) (?P<preposition>{_PREPOSITION})"
)
_AFTER_THE_HEAD = re.compile(rf" (?:(?:{_PREPOSITION}|per) |\().*")
_ADJECTIVE = re.compile(r"\w{3,}(?:able|ible|less|proof)|.+-(?:free|safe|friendly|ready|resistant)")
_DATE = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12]\d|3[01]))?")
_YEAR = re.compile(r"(?<![\d.,$€£])(?:1\d|20)\d\d(?![\d%]|[.,]\d)")
_PERIOD = re.compile(r"(?:(?:FY|Q[1-4]) ?)?(?:1[5-9]|20)\d\d(?: ?[-–/] ?\d{2,4})?")
_COUNT = re.compile(r"(?i:unlimited)|\d[\d,]*(?:\.\d+)?\+?(?: [a-z]{3,}s| [mb]illion| thousand)?")
_CRYPTIC = re.compile(
    r"\w{1,2}|[b-df-hj-np-tv-xz]{3,}|[A-Za-z]{1,5}\.|[^a-zA-Z]*|\w(?:[/.-]\w)+\.?"
)
_NO_NOUN = re.compile(
    rf"^(?:{_PREPOSITION}|held|how|what|who|when|where|why)(?: |$)|^\d+(?: [a-z]+s|st|nd|rd|th)$"
    r"| (?:against|until|currently)$"
)
_UNKNOWN_UNIT = re.compile(
    r"(?<=[a-z]{3}) (?!\w$)(sq [a-z]+|[b-df-hj-np-tv-xz]{1,4}\d?(?:/[a-z]{1,3})?)$"
)
_SCORE = re.compile(r"\d+ ?[-–:] ?\d")
_PLACING = re.compile(r"[T=]?-?\d{1,3}(?:st|nd|rd|th|\.)?(?:$| ?\()")
_HOW_FAR = re.compile(r"(?i)round|final|qualif|champion|winner|runner|did not|\bR\d")
_IN_A_YEAR = re.compile(r"(?P<noun>\D+?) (?:in )?\(?(?P<year>(?:1[5-9]|20)\d\d(?:[-–/]\d\d)?)\)?")
_RUN_TOGETHER = re.compile(r"(?:[A-Z]?[a-z]{2,}|[A-Z]{2,}(?=[A-Z][a-z]{2}))[A-Z][A-Za-z\d]+")
_DURATIONS = {unit.dimension for unit in (*units_spelt("day"), *units_spelt("month"))}
_PLURAL = {"is": "are", "was": "were"}
_LONGEST_HEADING = 7


class Phrasing(NamedTuple):
    wording: str
    ask: str = ""
    ask_any: str = ""
    noun: str = ""
    """What two rows are compared by, as in "the weight of"."""


def kind_of_value(values: Sequence[str]) -> Value:
    """A few cells such as "on request" do not make a column of prices one of text."""
    if values and all(text.lower() in FLAGS for text in values):
        return "flag"
    if 2 * sum(_DATE.fullmatch(text) is not None for text in values) > len(values):
        return "date"
    if 2 * sum(read_amount(text) is not None for text in values) > len(values):
        return "amount"
    return "text"


def phrasing(name: str, values: Sequence[str], kind: str = "") -> Phrasing:
    """`kind` is what the rows are. A name that fits no sentence is quoted."""
    name = _plain(name)
    quoted = _of_a_noun(f'"{name}" value', "amount", kind)
    return natural_phrasing(name, values, kind) or quoted


def natural_phrasing(name: str, values: Sequence[str], kind: str = "") -> Phrasing | None:
    """None for a name such as "Gr" or "Against", of which no one would make a question."""
    if not any(text[:1].isdecimal() for text in values):  # Then a # points to a footnote.
        name = re.sub(r"(?<=[a-z])#$", "", name)
    name, value = _spoken(name), kind_of_value(values)
    if value == "flag":
        return Phrasing(_of_a_flag(name, kind))
    sort = _sort(values, value)
    if is_a_period(name):
        noun = "entry" if sort == "text" else "figure"
        thing = f"the {noun} for {{subject}} in {name}"
        return Phrasing(f"{thing} [was] {{object}}", f"What was {thing}?", f"Name one {thing[4:]}.")
    if (dated := _IN_A_YEAR.fullmatch(name)) and kind not in lexicon.OCCASIONS:
        said = natural_phrasing(dated["noun"], values, kind)
        return _in_the_year(said.noun, dated["year"]) if said and said.noun else None
    if not name or len(name.split()) > _LONGEST_HEADING or _is_cryptic(name):
        return None
    if _is_verbal(name, sort):
        return None if kind in lexicon.OCCASIONS else _of_a_verb(name, sort, value)
    if name == "money" and kind in lexicon.COMPETITORS:
        name = "prize money"
    if kind == "date" and name in ("year", "season"):
        return None
    if sort == "time" and (event := _of_an_event(name, value)):
        return event
    noun = _as_a_noun(name, sort, values)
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
        verb = re.sub(" (on|in|at)$", "", _plain(name))
        orders = [(f"{verb} {x}", f"{clause} {x}") for x in ("before", "after")]
    else:
        return {}
    worded = ((called, f"{clause} {{object}}") for called, clause in orders)
    return dict(zip(("less", "more"), worded, strict=True))


def words_apart(heading: str) -> str:
    """ "UnitPrice" and "supplierID" are two words each, but "WiFi" and "iPhone" one."""
    if not _RUN_TOGETHER.fullmatch(heading) or heading.lower() in lexicon.BRANDS:
        return heading
    words = re.findall(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|\d+", heading)
    return " ".join(word.lower() if word.istitle() else word for word in words)


def _has_an_order(noun: str, values: Sequence[str], kind: str) -> bool:
    """Whether people would compare two rows by it, and agree on which is less."""
    if noun == "date":  # That week 1 comes before week 2 needs no table.
        return kind not in {*lexicon.OCCASIONS, *lexicon.COMPETITORS, "stage"}
    if head_of(noun) in ("frequency", "speed", "pace"):  # Every 20 minutes is more than every 30.
        return not any(x.scale[0] in _DURATIONS for x in filter(None, map(read_amount, values)))
    return head_of(noun) not in lexicon.LABELS


def says_yes_or_no(name: str) -> bool:
    """Whether it reads as a claim about a row, as "in stock" and "has wifi" do."""
    return not _of_a_flag(_spoken(name), "").startswith("{subject} [has|") or name[:4] == "has "


def is_a_period(name: str) -> bool:
    return _PERIOD.fullmatch(name) is not None


def is_a_language(name: str) -> bool:
    return name.lower().removeprefix("in ") in lexicon.LANGUAGES


def is_plural(name: str) -> bool:
    head = head_of(name)
    is_regular = (
        re.fullmatch(r".*[aeiouy].*[^isu'/]s|.*[a-z]{2}es|[A-Z]{2,}s", head)
        and head.lower() not in lexicon.SINGULARS
    )
    return bool(is_regular) or head in lexicon.PLURALS


def _plain(name: str) -> str:
    """Brackets and braces mean something in a wording."""
    return " ".join(name.translate(str.maketrans("[]{}|_", "()()/ ")).split())


def _spoken(name: str) -> str:
    """Without the marks and short forms that only headings have."""
    name = _plain(words_apart(name))
    name = re.sub(r"[A-Z][a-z]+(?= ?\(s\)|'s\b)", lambda word: word[0].lower(), name)
    name = re.sub(r" ?\(s\)|[*†‡]| [¹²³]$|\(\w?\d?\)$", "", name).strip()
    name = re.sub(r"(?<=[a-z])(?=[%#])", " ", name)
    if name.isupper() and name.lower() in ("date", "name", "year", "size", "type", "city", "time"):
        name = name.lower()
    # "Runner-up" and "(Night)" are plain words, but "Wi-Fi" is a name.
    name = re.sub(r"\b[A-Z][a-z]+\b(?!-[A-Z])", _lowered, name)
    name = re.sub(r"\b[2-8][gkd]\b", lambda word: word[0].upper(), name)
    name = re.sub(r"(?<=[A-Z]{2} )pop$", "Pop", name)  # The US Pop chart has no population.
    name = " ".join(map(_in_full, name.split()))
    for pattern, phrase in lexicon.PHRASES.items():
        name = re.sub(pattern, phrase, name)
    rest, _, last = name.rpartition(" ")
    if rest.endswith(("name", "title")) and last.lower() in lexicon.LANGUAGES:
        name = f"{last} {rest}"
    return lexicon.NOUNS_FOR.get(name.lower(), name)


def _in_full(word: str) -> str:
    if word in lexicon.PROPER:
        return word.title()
    forms = (word.lower(), word.lower()[:-1]) if word.endswith(".") else (word,)
    return next((lexicon.SHORT_FORMS[x] for x in forms if x in lexicon.SHORT_FORMS), word)


def _lowered(word: re.Match[str]) -> str:
    is_first_of_a_compound = not word.start() and word.string[word.end() :][:1] in "-/"
    return word[0].lower() if is_first_of_a_compound else word[0]


def _sort(values: Sequence[str], value: Value) -> Sort:
    is_all_years = all(_YEAR.fullmatch(text) for text in values if text.isdecimal())
    if value == "date" or (is_all_years and _mostly(_tells_a_time, values)):
        return "time"
    if _mostly(_is_a_count, values):
        return "count"
    return "amount" if value == "amount" else "text"


def _mostly(test: Callable[[str], object], values: Sequence[str]) -> bool:
    return 2 * sum(bool(test(text)) for text in values) > len(values)


def _tells_a_time(text: str) -> bool:
    amount = read_amount(text)
    return bool(_YEAR.search(text)) and text.count(" ") < 6 and not (amount and amount.units)


def _is_a_count(text: str) -> bool:
    amount = read_amount(text)
    return bool(_COUNT.fullmatch(text)) and not (amount and amount.has_known_unit)


def head_of(name: str) -> str:
    """The noun that the other words describe: the "units" of "units in stock"."""
    *others, last = _AFTER_THE_HEAD.sub("", name).split() or [""]
    return (
        others[-1] if others and (_is_participle(last) or last in ("active", "available")) else last
    )


def _is_participle(word: str) -> bool:
    is_regular = re.fullmatch(r"[a-z-]{2,}[^e]ed", word) and word not in lexicon.NOT_PARTICIPLES
    return bool(is_regular) or word in lexicon.PARTICIPLES


def _is_adjective(word: str) -> bool:
    return word in lexicon.ADJECTIVES or _ADJECTIVE.fullmatch(word) is not None


def _is_cryptic(name: str) -> bool:
    if name.lower() in lexicon.SHORT_WORDS or (not name.isascii() and name.isalpha()):
        return False
    if re.search(r"[<>≤≥=();…]| \+ |\.\.\.", re.sub(r"\([^()]*\)", "", name)):
        return True
    return bool(_CRYPTIC.fullmatch(name) or re.match(r"\w[/.]\w", name)) or name.endswith(".")


def _is_verbal(name: str, sort: Sort) -> bool:
    """Whether it is no noun, but a verb or a participle with what belongs to it."""
    words = re.sub(r"^(?:date|year|first|last|originally) (?=\w)", "", name).split()
    if sort == "time" and (words[0] in lexicon.PAST_VERBS or name[:-1] in lexicon.TIMED_VERBS):
        return True
    return bool(
        _ENDS_IN_A_PREPOSITION.fullmatch(name)
        or name in lexicon.VERBS_ALONE | lexicon.CAPACITIES
        or (
            any(map(_is_participle, words[0].split("/")))
            and (len(words) == 1 or words[1] in ("down", "up", "out"))
        )
    )


def _as_a_noun(name: str, sort: Sort, values: Sequence[str]) -> str:
    """Empty for words that need a noun which the table does not give."""
    if noun := _completed(name, sort, values):
        return noun
    bare = name.partition(" (")[0].lower()
    # "Home/Away" lists its values, and does not say what they are.
    sides = bare.split("/")
    if sides[1:] and all(any(x.startswith(text.lower()) for x in sides) for text in values):
        return ""
    if sort == "count" and (name in lexicon.PEOPLE or name.split()[-1] in SMALL_NUMBERS):
        return ""
    if _belies(head_of(bare), values):
        return ""
    if bare in lexicon.NO_NOUNS or bare in lexicon.ADJECTIVES or _NO_NOUN.search(bare):
        return ""
    noun = name.removeprefix("has ")
    return noun if sort == "text" else _UNKNOWN_UNIT.sub(r" (\1)", noun)


def _belies(head: str, values: Sequence[str]) -> bool:
    """Whether the values are not what the heading says, as where headings have slipped."""
    form = lexicon.NEVER.get(head)
    return form is not None and _mostly(re.compile(form).match, values)


def _completed(name: str, sort: Sort, values: Sequence[str]) -> str:
    """The noun that the values show to be meant: "gold" over names is the gold medallist."""
    if sort == "text" and is_a_language(name):
        return f"{name.split()[-1].title()} name"
    if sort == "text" and name in lexicon.PLACINGS:
        return lexicon.PLACINGS[name]
    if sort == "count" and name in lexicon.NUMBERED:
        return lexicon.NUMBERED[name]
    if result := _as_a_result(name, values):
        return result
    if sort == "time" and name in lexicon.HAPPENINGS:
        return f"{name} date"
    if name in ("phone", "telephone") and all(re.search(r"\d{2}", text) for text in values):
        return f"{name} number"
    amounts = list(filter(None, map(read_amount, values))) if sort == "amount" else []
    if amounts and all(x.is_price for x in amounts):
        if name in lexicon.PLANS:
            return f"{name.title()} price"
        if re.match(rf"(?:{'|'.join(lexicon.LABELS)}|zone|band) \w\b", name):
            return f"{name} price"
    if amounts and name in lexicon.WAITS and all(x.scale[0] in _DURATIONS for x in amounts):
        return f"{name} time"
    return name if amounts and name == "total" else ""


def _as_a_result(name: str, values: Sequence[str]) -> str:
    if name in ("place", "finish") and _mostly(_PLACING.match, values):
        return "finishing position"
    if head_of(name).lower() in lexicon.CUPS and _mostly(_HOW_FAR.search, values):
        return f"{name} result"
    is_a_score = re.search(r"\b(?:leg|set|half)\b", name) and all(map(_SCORE.match, values))
    return f"{name} score" if is_a_score else ""


def _of_an_event(name: str, value: Value) -> Phrasing | None:
    """Such as "available since", or of a part of the row: "term started" or "keel laid"."""
    state, _, bound = name.rpartition(" ")
    if bound in ("since", "until") and (_is_adjective(state) or _is_participle(state)):
        question = f"{bound.title()} when is {{subject}} {state}?"
        return _asked(f"{{subject}} [is] {name} {{object}}", question)
    noun, _, verb = name.partition(" ")
    if " " in verb or not _is_participle(verb) or is_plural(noun):
        return None
    said = _when(verb, "on" if value == "date" else "in")
    wording, ask, ask_any, _ = (x.replace("{subject}", f"the {noun} of {{subject}}") for x in said)
    return Phrasing(wording, ask, ask_any)


def _of_a_verb(name: str, sort: Sort, value: Value) -> Phrasing | None:
    found = _ENDS_IN_A_PREPOSITION.fullmatch(name)
    words, preposition = found.groups() if found else (name, "")
    if sort == "time" and preposition in ("", "on", "in", "at") and "/" not in name:
        words = re.sub(r"^(?:date|year) ", "", words)
        return _when(words, preposition or ("on" if value == "date" else "in"))
    if sort == "count" and name in lexicon.MADE:
        wording = f"the number {name} of {{subject}} [is] {{object}}"
        return _asked(wording, f"How many of {{subject}} were {name}?")
    if re.fullmatch(r"[a-z]+[^su]s", words):
        return _of_a_present_verb(words, preposition, sort)
    is_described = any(_is_participle(x) or _is_adjective(x) for x in words.split())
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
    if head != _AFTER_THE_HEAD.sub("", noun).rpartition(" ")[2]:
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
        rest = f"{noun} {are} {last}" if _is_participle(last) else f"{things} {are} there"
        rest += f" {link} {{subject}}"
    elif last in lexicon.ACHIEVED and noun != "lives":
        rest = f"{noun} has {{subject}} {last}"
    elif last in ("included", "allowed", "available", "lost"):
        rest = f"{noun} {'were' if last == 'lost' else 'are'} {last} with {{subject}}"
    elif noun and _is_participle(last):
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
    if rest and base in lexicon.VERBS and not is_noun and not _is_participle(last):
        return f"{{subject}} [{base}s|does {base}] {rest}"
    if before and last in ("allowed", "included", "required", "available", "supported", "accepted"):
        link = "with" if last == "included" else lexicon.OCCASIONS.get(kind, ("for",))[0]
        return f"{before} [{'are' if is_plural(before) else 'is'}] {last} {link} {{subject}}"
    # "Sold out" and "made in Italy" say what it is, but "heated seats" what it has.
    goes_on = re.match(rf"(?:{_PREPOSITION}|out|\w+ly)\b", rest)
    is_state = first in ("in", "on", "for", "out", "under") and rest
    described = (last, first) if goes_on else (last,)
    if is_state or any(_is_participle(word) or _is_adjective(word) for word in described):
        return f"{{subject}} [is] {name}"
    article = ("an " if name[:1] in "aeio" else "a ") if last in lexicon.COUNTABLE else ""
    return f"{{subject}} [has|does have] {article}{name}"
