"""Names for things that do not exist, made to look like those that do."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from factmorph.facts.world.likeness import KnownNames

_TRIES = 12
_LAST_NUMBER = re.compile(r"\d+(?=\D*$)")
_SYLLABLE_START = re.compile(r"(?<=[aeiouy])(?=[^aeiouy\W]{1,2}[aeiouy])")


def invented_name(like: str, peers: Sequence[str], known: KnownNames, random: Random) -> str | None:
    """None if all that was tried could be taken for a real name."""
    for make in (_recombined, _renumbered, _blended):
        for _ in range(_TRIES):
            for name in make(like, random.choice(peers), random):
                if not known.could_mean(name):
                    return name
    return None


def _recombined(like: str, other: str, random: Random) -> Iterator[str]:
    """ "Kestrel Pro" and "Osprey Mini" give "Kestrel Mini"."""
    head, last = like.rpartition(" ")[0], other.rpartition(" ")[2]
    if head and last != other and last not in head.split():
        yield f"{head} {last}"


def _renumbered(like: str, other: str, random: Random) -> Iterator[str]:
    if found := _LAST_NUMBER.search(like):
        digits = found[0].rstrip("0") or "0"
        number = str(max(int(digits) + random.randint(-4, 9), 1)).zfill(len(digits))
        yield like[: found.start()] + number + like[found.start() + len(digits) :]


def _blended(like: str, other: str, random: Random) -> Iterator[str]:
    """ "Falcon Pro" and "Merlin" give "Farlin Pro"."""
    first, space, rest = like.partition(" ")
    head, *_ = parts = _SYLLABLE_START.split(first)
    _, *tail = _SYLLABLE_START.split(other.partition(" ")[0])
    if len(parts) > 1 and tail and len(word := head + "".join(tail)) > 4:
        yield word + space + rest
