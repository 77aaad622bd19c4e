"""The little grammar that the wordings leave to code: articles, commas and capitals."""

import re
from collections.abc import Mapping

from factmorph.facts.catalogue.wording import fill

_INSTITUTION = (
    "Academy|Agency|Archdiocese|Association|Authority|Bank|Basilica|Battle|Bay|Borough|Canton"
    "|Cathedral|Cent(er|re)|Church|City|College|Commission|Committee|Commonwealth|Community|Council"
    "|County|Court|Department|District|Duchy|Emirate|Federation|Fund|Gallery|Gulf|House|Institute"
    "|Institution|Isle|Kingdom|League|Library|Ministry|Municipality|Museum|Office|Organi[sz]ation"
    "|Palace|Party|Principality|Province|Region|Republic|School|Society|State|States|Sultanate"
    "|Tower|Union|University"
)
_TAKES_THE = re.compile(
    rf"""^(?!The\ )(
        ([\w'’.-]+\ ){{0,3}}({_INSTITUTION})\ (of|for|at)\b
        | United\ (States|Kingdom|Arab|Nations) | River\ | river\ [A-Z]
        | \d+(st|nd|rd|th)\ arrondissement
        | (Netherlands|Philippines|Bahamas|Gambia|Maldives|Seychelles|Comoros|Bronx|Louvre
            |Basque\ Country|Aosta\ Valley|Algarve|Azores|Marche|Midlands|Vatican)$
        | .*\ (Academy|Agency|Area|Association|Authority|Building|Commission|Committee|Commonwealth
            |Community|Confederation|Conservatory|Council|Empire|Federation|Foundation|Gallery
            |Hall\ of\ Fame|Highlands|Institute|Institution|Islands|League|Midlands|Museum|Ocean
            |Organi[sz]ation
            |Party|Peninsula|Region|Republic|[Rr]iver|Sea|Society|Territories|Territory|Union|War)$
    )""",
    re.VERBOSE,
)
_BEFORE_MARK = re.compile(r"\{([^{}]*)\}(?=$|[,'?.])")


def with_article(label: str, *, is_place: bool = False) -> str:
    """A proper name inside a sentence. Wikidata writes "canton of Bern" in lower case."""
    common = is_place and label[0].islower()
    return f"the {label}" if common or _TAKES_THE.match(label) else label


def clause(template: str, values: Mapping[str, str]) -> str:
    """Fill a template. "Salem, Oregon," loses its last comma before another mark."""
    closed = {f"{slot}|closed": value.removesuffix(",") for slot, value in values.items()}
    return fill(_BEFORE_MARK.sub(r"{\1|closed}", template), {**values, **closed})


def capitalised(text: str) -> str:
    """Names such as "iPhone" keep their spelling."""
    first_word = text.partition(" ")[0]
    return text[0].upper() + text[1:] if first_word.islower() else text


def sentence(text: str) -> str:
    return capitalised(text) + ("" if text.endswith(".") else ".")


def question(text: str) -> str:
    return f"{capitalised(text)}?"
