"""Currencies and units of measure, and their spellings."""

import re
from decimal import Decimal
from typing import NamedTuple


class Unit(NamedTuple):
    name: str
    """Empty for a count of things, such as seats."""
    dimension: str
    size: Decimal = Decimal(1)
    """In the dimension's first unit."""


# Each unit is "symbols, words = size". A symbol keeps its case; a word has any, and a plural.
# Months are no fixed number of days, so they have a dimension of their own.
_MEASURES = {
    "mass": "g, gram gramme = 1; mg, milligram = 0.001; kg Kg KG kgs, kilogram kilo = 1000;"
    "mcg µg μg, microgram = 1e-6;"
    "t, tonne = 1e6; oz, ounce = 28.349523125; lb lbs, pound = 453.59237",
    "length": "m, metre meter = 1; mm, millimetre millimeter = 0.001;"
    'cm, centimetre centimeter = 0.01; km, kilometre kilometer = 1000; in ", inch inches = 0.0254;'
    "ft, foot feet = 0.3048; yd, yard = 0.9144; mi, mile = 1609.344",
    "area": "m² m2 sqm, square_metre square_meter = 1; ft² sqft, sq_ft square_feet = 0.09290304;"
    "km² km2, square_kilometre square_kilometer = 1e6; ha, hectare = 1e4; , acre = 4046.8564224",
    "volume": "l L, litre liter = 1; ml mL, millilitre milliliter = 0.001; cl, centilitre = 0.01;"
    "gal, gallon = 3.785411784; , fl_oz fluid_ounce = 0.0295735295625",
    "time": "s sec secs, second = 1; ms, millisecond = 0.001; min mins, minute = 60;"
    "h hr hrs, hour = 3600; d, day calendar_day = 86400; wk wks, week = 604800",
    "working days": ", business_day working_day = 1",
    "months": "mo mos, month = 1; yr yrs, year = 12; , decade = 120",
    "data": "B, byte = 1; kB KB kb, kilobyte = 1e3; MB mb, megabyte = 1e6; GB gb, gigabyte = 1e9;"
    "TB tb, terabyte = 1e12; KiB, = 1024; MiB, = 1048576; GiB, = 1073741824; TiB, = 1099511627776",
    "data rate": "bps, = 1; kbps Kbps kb/s, = 1e3; Mbps Mbit/s Mb/s mbps, = 1e6;"
    "Gbps Gbit/s Gb/s gbps, = 1e9; kB/s KB/s, = 8e3; MB/s, = 8e6; GB/s, = 8e9",
    "potency": "IU, international_unit = 1",
    "speed": "km/h kph kmh, kilometres_per_hour kilometers_per_hour = 1;"
    "mph, miles_per_hour = 1.609344; m/s, metres_per_second meters_per_second = 3.6",
    "power": "W w, watt = 1; mW, milliwatt = 0.001; kW kw, kilowatt = 1000; MW, megawatt = 1e6",
    "energy": "Wh wh, watt_hour = 1; kWh kwh, kilowatt_hour = 1000",
    "charge": "mAh mah, milliamp_hour = 1; Ah, amp_hour ampere_hour = 1000",
    "voltage": "V v, volt = 1; kV, kilovolt = 1000",
    "frequency": "Hz, hertz = 1; kHz, kilohertz = 1e3; MHz, megahertz = 1e6; GHz, gigahertz = 1e9",
    "light": "lm, lumen = 1",
    "loudness": "dB db, decibel = 1",
    "share": "%, percent per_cent = 1",
    "Celsius": "°C ℃, degrees_celsius degrees_c celsius = 1",
    "Fahrenheit": "°F ℉, degrees_fahrenheit degrees_f fahrenheit = 1",
}
_CURRENCIES = {
    "USD": "$ US$ USD usd, dollar us_dollar buck = 1; ¢, cent = 0.01",
    "CAD": "$ C$ CA$ CAD cad, dollar canadian_dollar = 1; ¢, cent = 0.01",
    "AUD": "$ A$ AU$ AUD aud, dollar australian_dollar = 1; ¢, cent = 0.01",
    "NZD": "$ NZ$ NZD, dollar = 1",
    "SGD": "$ S$ SGD, dollar = 1",
    "HKD": "$ HK$ HKD, dollar = 1",
    "MXN": "$ MX$ MXN, peso = 1",
    "EUR": "€ EUR eur, euro = 1; , cent = 0.01",
    "GBP": "£ GBP gbp, pound pounds_sterling british_pound = 1; , pence = 0.01",
    "JPY": "¥ JPY, yen = 1",
    "CNY": "¥ CNY RMB, yuan = 1",
    "INR": "₹ INR Rs, rupee = 1",
    "CHF": "CHF, franc swiss_franc = 1",
    "SEK": "kr SEK, krona kronor = 1",
    "NOK": "kr NOK, krone kroner = 1",
    "DKK": "kr DKK, krone kroner = 1",
    "PLN": "zł PLN, zloty = 1",
    "BRL": "R$ BRL, reais = 1",
    "KRW": "₩ KRW, = 1",
    "ZAR": "ZAR, rand = 1",
}
CURRENCIES = frozenset(_CURRENCIES)

_symbols: dict[str, list[Unit]] = {}
_words: dict[str, list[Unit]] = {}
_dimensions: dict[str, list[Unit]] = {}
for _dimension, _listed in (_MEASURES | _CURRENCIES).items():
    for _entry in _listed.split(";"):
        _short, _long, _size = re.split("[,=]", _entry)
        _unit = Unit((_short + _long).split()[0], _dimension, Decimal(_size))
        _dimensions.setdefault(_dimension, []).append(_unit)
        for _symbol in _short.split():
            _symbols.setdefault(_symbol, []).append(_unit)
        for _word in _long.split():
            _words.setdefault(_word.replace("_", " "), []).append(_unit)


def _any_of(spellings: list[str]) -> str:
    longest_first = sorted(spellings, key=len, reverse=True)
    return "|".join(re.escape(spelling).replace(r"\ ", "[ -]") for spelling in longest_first)


UNIT = rf"(?:(?i:(?:{_any_of([*_words])})s?)|{_any_of([*_symbols])})(?![^\W\d])"
"""A pattern for any spelling of a unit."""
CURRENCY = _any_of([sign for sign, units in _symbols.items() if units[0].dimension in CURRENCIES])
"""A pattern for what may stand before a price."""


def units_beside(unit: Unit) -> tuple[Unit, ...]:
    """The other units of its dimension."""
    return tuple(other for other in _dimensions[unit.dimension] if other != unit)


def units_spelt(spelling: str) -> tuple[Unit, ...]:
    """All that it may mean, the likeliest first: "pounds" are a mass or a price."""
    word = spelling.lower().replace("-", " ")
    return tuple(
        _symbols.get(spelling) or _words.get(word) or _words.get(word.removesuffix("s"), ())
    )
