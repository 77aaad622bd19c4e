"""Numbers in any spelling, brought to one: "twenty-first", "21st" and "XXI" are all "21"."""

from decimal import Decimal

_CARDINALS = """zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen"""
_ORDINALS = """zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh
    twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")

SMALL_NUMBERS = {
    **{word: value for value, word in enumerate(_CARDINALS.split())},
    **{word: value for value, word in enumerate(_ORDINALS.split())},
    **{word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)},
    **{word[:-1] + "ieth": 10 * tens for tens, word in enumerate(_TENS.split(), 2)},
}
POWERS = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
SCALES: dict[str, int] = {word: 10**power for word, power in POWERS.items()}
ROMAN_NUMERALS = {"x" * (value // 10) + _ROMAN_UNITS[value % 10]: value for value in range(1, 30)}


def digits_key(digits: str) -> str:
    """The one spelling of a number in digits. A decade keeps its s."""
    number = digits.replace(",", "").rstrip("stndrh")
    if "." in number:
        number = number.rstrip("0").rstrip(".")
    whole, point, fraction = number.partition(".")
    return (whole.lstrip("0") or "0") + point + fraction + ("s" if digits.endswith("s") else "")


def continued(number: str, word: str) -> str | None:
    """The number that `number` becomes when `word` follows it, or None if `word` starts afresh."""
    if len(number) > 18 or not number.replace(".", "", 1).isdecimal():
        return None
    value = Decimal(number)
    if scale := SCALES.get(word):
        # In "two thousand five hundred", only the five is scaled.
        scaled = value % scale
        return digits_key(f"{value - scaled + scaled * scale:f}") if scaled else None
    addend = SMALL_NUMBERS[word]
    if value >= 20 and value % (10 if addend < 10 else 100) == 0:
        return digits_key(f"{value + addend:f}")
    if 11 <= value <= 20 and addend >= 10:  # A year: "eighteen seventy".
        return digits_key(f"{value * 100 + addend:f}")
    return None
