"""The unit and the scale that a heading or a title gives to plain numbers: "Revenue ($m)"."""

import re
from functools import lru_cache
from typing import NamedTuple

from factmorph.facts.sources.sheets.sheet_words import WORDS, label_words, says
from factmorph.text.amounts import PER
from factmorph.text.units import CURRENCIES, CURRENCY, UNIT, units_spelt

_SCALES = {
    "thousand": r"thousands?|thous\.?|k|(?:x ?)?1[,. ]?000s?|['’‘]?000['’]?s?|tsd\.?",
    "million": r"millions?|m|mm|mn|mln|mil|mill\.?|mio\.?|m['’]s",
    "billion": r"billions?|b|bn|bln|bil|mrd\.?",
    "trillion": r"trillions?|tn|trn",
}
_SCALE = f"(?i:{'|'.join(_SCALES.values())})"
_RATE = f"(?:{re.sub(r'[?]P<[a-z]+>', '?:', PER)})*"
_FILLER = (
    r"(?i:(?:all )?(?:(?:amounts|figures|values|numbers|prices|expressed|stated|are) )*"
    r"(?:in |in(?=thous|mill|bill))?)"
)
_PLAIN = re.compile(rf"{_FILLER}(?P<unit>{UNIT})(?P<rate>{_RATE})")
_SCALED = [
    re.compile(rf"{_FILLER}{spelling}(?P<rate>{_RATE})")
    for spelling in (
        rf"(?P<scale>{_SCALE})(?: ?(?:(?i:of) )?(?P<unit>{UNIT}))?",
        rf"(?P<unit>{CURRENCY}|{UNIT})[,'’]? ?(?:(?i:in) )?(?P<scale>{_SCALE})",
    )
]
_US_DOLLAR = re.compile(r"\bU\.? ?S\.? ?(?:\$|[Dd]ollars?)")
_BRACKETS = re.compile(r",? ?[(\[]([^()\[\]]*)[)\]]")
_NO_UNIT_AFTER = re.compile(rf"(?i)(?:\b(?:{'|'.join(WORDS['before_no_unit'])})\.?|\d|/)$")
_NO_UNIT_ALONE = re.compile(r"[A-Za-z]|(?i:in|year|month|week|day|hour)")
_PLAINLY = str.maketrans({"_": " ", "（": " (", "）": ")", "［": " [", "］": "]"})
_LONGEST = 200


class Measure(NamedTuple):
    unit: str = ""
    rate: str = ""
    scale: str = ""
    """Such as "million"."""
    doubt: str = ""
    """What else it could mean, if nothing settles that."""

    @property
    def is_given(self) -> bool:
        return bool(self.unit or self.scale)

    @property
    def currency(self) -> str:
        """Its likeliest code, if the unit is money."""
        units = units_spelt(self.unit)
        return units[0].dimension if units and units[0].dimension in CURRENCIES else ""

    def applied_to(self, number: str) -> str:
        if self.scale and self.unit.lower() == "dollars":
            return self._replace(unit="$").applied_to(number)
        number = f"{number} {self.scale}".strip()
        if not self.unit:
            return number + self.rate
        if re.fullmatch(CURRENCY, self.unit) and not self.unit.isalpha():
            minus = "-" * (bool(self.scale) and number.startswith("-"))
            return f"{minus}{self.unit}{number.removeprefix(minus)}{self.rate}"
        return f"{number}{'' if self.unit == '%' else ' '}{self.unit}{self.rate}"


@lru_cache(maxsize=4096)
def read_measure(text: str, name: str = "") -> Measure:
    """What a text such as "kg" or "in millions of EUR" gives to the numbers called `name`."""
    text = _US_DOLLAR.sub("US$", text.strip("()[] ")) if len(text) < _LONGEST else ""
    plain = _PLAIN.fullmatch(text)
    scaled = next(filter(None, (spelling.fullmatch(text) for spelling in _SCALED)), None)
    if not scaled or (plain and scaled["unit"]):
        return _fitting(Measure(_unit(plain["unit"]), plain["rate"]), name) if plain else Measure()
    letters = scaled["scale"]
    scale = next(word for word, form in _SCALES.items() if re.fullmatch(form, letters, re.I))
    measure = Measure(_unit(scaled["unit"] or ""), scaled["rate"], scale)
    if measure.currency or len(letters) > 2 or letters.lower() in ("bn", "mn"):
        return measure
    return Measure() if measure.unit else _by_its_name(letters, measure, name)


def _by_its_name(letters: str, scaled: Measure, name: str) -> Measure:
    """An m is metres, minutes or millions. A K may be kelvins, and an M a size of shirt."""
    is_m, words = letters.lower() in ("m", "mm"), label_words(name)
    if is_m and letters.lower() == "m" and says(name, "times") and not says(name, "lengths"):
        return Measure("min", scaled.rate)
    if is_m and says(name, "lengths") and not says(name, "money", "counts"):
        return Measure(letters.lower(), scaled.rate)
    if letters == "B" and says(name, "sizes") and not says(name, "money"):
        return Measure("B", scaled.rate)
    if says(name, "money", "counts") and letters != "mm" and not says(name, "lengths"):
        return scaled
    if letters == "mm":
        return Measure("mm", scaled.rate)
    if letters == "m":
        return Measure("m", scaled.rate, doubt="metres or millions")
    is_initial = any(word.startswith(letters.lower()) for word in words)
    return scaled if letters == "k" and not is_initial else Measure()


def _unit(spelling: str) -> str:
    is_code = len(spelling) == 3 and spelling.upper() in CURRENCIES
    return spelling.upper() if is_code else spelling


def _fitting(measure: Measure, name: str) -> Measure:
    """ "Price (kg)" is the price of a kilogram, and the W of "Wins (W)" is no watt."""
    words = label_words(name)
    is_price = bool(words) and words[-1] in ("price", "cost", "fee")
    is_initial = len(words) == 1 and measure.unit.lower() == words[0][0]
    if is_price and not (measure.currency or measure.unit == "%" or "pound" in measure.unit):
        return Measure()
    if is_initial and not words[0].startswith(
        ("watt", "volt", "gram", "lit", "sec", "hour", "day")
    ):
        return Measure()
    return measure


@lru_cache(maxsize=4096)
def split_measure(heading: str) -> tuple[str, Measure]:
    """A heading without its unit and scale, and those: "Weight (kg)", "revenue_usd_millions"."""
    text = heading.translate(_PLAINLY)
    if len(text) > _LONGEST:
        return heading, Measure()
    for found in reversed([*_BRACKETS.finditer(text)]):
        name = f"{text[: found.start()]} {text[found.end() :].strip(' ,')}".strip()
        measure = read_measure(found[1], name)
        is_plural = found[0] == "(s)" and not says(name, "times")
        if measure.scale or (measure.unit and found.end() == len(text) and not is_plural):
            return _with_the_rest(name, measure) if name else (heading, measure)
        for part in re.split(r"[,;] | (?=except\b)", found[1]):
            if (measure := read_measure(part, name)).scale:
                rest = found[1].replace(part, "", 1).strip(",; ")
                return f"{name} ({rest})".strip(), measure
    return _unbracketed(text) or (heading, Measure())


def _with_the_rest(name: str, measure: Measure) -> tuple[str, Measure]:
    """The scale and the unit may stand apart: "Revenue in millions (USD)"."""
    shorter, other = split_measure(name)
    if (other.unit and measure.unit) or bool(other.scale) == bool(measure.scale):
        return name, measure
    return shorter, Measure(*(a or b for a, b in zip(measure, other, strict=True)))


def _unbracketed(text: str) -> tuple[str, Measure] | None:
    if (whole := read_measure(text)).scale and len(text) > 1:
        return text, whole
    for gap in re.finditer(r"(?<=[\w)]),? ", text):
        name, rest = text[: gap.start()], text[gap.end() :]
        measure = read_measure(rest, name)
        is_set_apart = gap[0] == ", " or rest.lower().startswith("in ")
        is_in_brackets = name.count("(") > name.count(")")
        if (
            is_in_brackets
            or not measure.is_given
            or re.match(r"(?i)(amount|figure|value|number|price)s", rest)
        ):
            continue
        if measure.scale and (measure.unit or len(rest) > 1 or rest in "kmM") and rest[0] != "1":
            if not re.search(r"(?i)\bper$", name):
                return name, measure
        elif measure.unit and (is_set_apart or _ends_in_a_unit(name, rest, measure)):
            return name, measure
    for word in text.split():
        if (measure := read_measure(word)).scale and measure.currency:
            return " ".join(text.replace(word, "", 1).split()), measure
    if leading := re.fullmatch(r"(?i)(thousand|million|billion)s? of (.+)", text):
        return leading[2], Measure(scale=leading[1].lower())
    return None


def _ends_in_a_unit(name: str, rest: str, measure: Measure) -> bool:
    """ "Plan B", "Launch year", "Price per kg" and "Temperature min" do not."""
    if _NO_UNIT_ALONE.fullmatch(measure.unit) or (rest == "min" and not says(name, "times")):
        return False
    return not _NO_UNIT_AFTER.search(name) or bool(
        measure.currency and re.search(r"\b\d{4}$", name)
    )


@lru_cache(maxsize=4096)
def measure_of_title(title: str) -> Measure:
    """The scale or the currency that a title gives: "Results (in millions, except per share)"."""
    if (measure := split_measure(title)[1]).scale or measure.currency:
        return measure
    words = title[:_LONGEST].translate(str.maketrans("()[],;:", "       ")).rstrip(".").split()
    for size in range(5, 0, -1):
        for start in range(len(words) - size + 1):
            phrase = " ".join(words[start : start + size])
            measure = read_measure(phrase)
            is_said = re.search(r"(?i)\bin\b", phrase) or size == len(words)
            if (measure.scale and (measure.currency or is_said)) or (measure.currency and is_said):
                return measure
    return Measure()
