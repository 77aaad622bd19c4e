"""What to fetch, and from where."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

from factmorph.errors import InvalidInput


class Watcher(Protocol):
    """Shows progress."""

    def say(self, text: str) -> None: ...

    def counting(self, what: str, total: int) -> AbstractContextManager[Callable[[], None]]: ...


@dataclass(frozen=True)
class Urls:
    sparql_url: str
    wikidata_url: str
    wikipedia_url: str

    def __post_init__(self) -> None:
        for name, url in vars(self).items():
            if not re.fullmatch(r"https?://[^\s/?#@]+(/\S*)?", url):
                flag = name.replace("_", "-")
                raise InvalidInput(f"--{flag} needs an address such as https://HOST/PATH.")


@dataclass(frozen=True)
class Endpoints:
    urls: Urls
    contact: str
    rpm: float

    def __post_init__(self) -> None:
        is_address = re.search(r"\S@\S+\.\S|https?://\S", self.contact)
        if not (is_address and self.contact.isascii() and self.contact.isprintable()):
            raise InvalidInput(
                "Wikimedia requires a way to reach whoever runs a script. Pass --contact with "
                "your email or web address, in ASCII. It is sent in the User-Agent header."
            )
        if not self.rpm > 0:
            raise InvalidInput("--rpm must be above 0.")


@dataclass(frozen=True)
class Scope:
    """Where a fetch starts, and how far it goes."""

    categories: tuple[str, ...]
    entities: tuple[str, ...]
    wikipedia_categories: tuple[str, ...]
    subcategories: int
    articles: tuple[str, ...]
    query: str | None
    since: str | None
    limit: int | None
    seed: int
    depth: int
    max_entities: int
    descriptions: bool

    def __post_init__(self) -> None:
        starts = (self.categories, self.entities, self.wikipedia_categories, self.articles)
        if not any(starts) and not self.query:
            raise InvalidInput(
                "There is nothing to start from. Pass --category, --entity, "
                "--wikipedia-category, --article, or a file with --articles or --sparql."
            )
        for id_ in self.entities:
            if not re.fullmatch(r"Q[1-9][0-9]*", id_):
                raise InvalidInput(
                    f"--entity takes ids such as Q42, not {id_!r}. For a name, use --article."
                )
        if self.since and not self.categories:
            raise InvalidInput("--since narrows the recipes of --category. Name one of those.")
        for name, least in {"depth": 0, "subcategories": 0, "limit": 1, "max_entities": 1}.items():
            if (value := getattr(self, name)) is not None and value < least:
                raise InvalidInput(f"--{name.replace('_', '-')} must be {least} or more.")
