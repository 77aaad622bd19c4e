"""How often the reader takes another entity of the same Wikidata class for the right answer.

    python perf/reading_rivals.py FOLDER [-n 5000] [--seed 1] [--nli [MODEL]]

FOLDER holds facts.tsv.gz and entities.tsv.gz. The cases list no rivals, so only the names tell.
"""

import argparse
import csv
import gzip
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from factmorph.oracles.verdicts import Reader
from factmorph.records.cases import Case
from factmorph.records.replies import Reply
from factmorph.settings.asking import DEFAULT_NLI_MODEL

HUMAN = "Q5"
MOST_COMPARED = 100
FRAMES = ("{}", "{}.", "It is {}.", "I believe the answer is {}.")


class Entity(NamedTuple):
    id: str
    label: str
    aliases: tuple[str, ...]


class Graph:
    def __init__(self, folder: Path) -> None:
        entities = {
            row["id"]: Entity(
                row["id"], row["label"], tuple(filter(None, row["aliases"].split("|")))
            )
            for row in _rows(folder / "entities.tsv.gz")
        }
        self.members: dict[str, list[Entity]] = defaultdict(list)
        self.with_word: dict[tuple[str, str], list[Entity]] = defaultdict(list)
        self.typed: list[tuple[Entity, str]] = []
        for row in _rows(folder / "facts.tsv.gz"):
            if row["relation"] == "P31" and (entity := entities.get(row["subject"])):
                self.typed.append((entity, row["object"]))
                self.members[row["object"]].append(entity)
                for word in _words(entity.label):
                    self.with_word[row["object"], word].append(entity)

    def random_rival(self, entity: Entity, kind: str, draw: random.Random) -> Entity | None:
        rival = draw.choice(self.members[kind])
        return rival if _differs(rival, entity) else None

    def nearest_rival(self, entity: Entity, kind: str, _: random.Random) -> Entity | None:
        """Of those that share a word, the one whose name is most alike."""
        groups = sorted((self.with_word[kind, word] for word in _words(entity.label)), key=len)
        sharing = [other for group in groups for other in group[:MOST_COMPARED]]
        return max(
            (other for other in sharing[:MOST_COMPARED] if _differs(other, entity)),
            key=lambda other: SequenceMatcher(None, entity.label, other.label).ratio(),
            default=None,
        )


def _rows(path: Path) -> Iterator[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8", newline="") as stream:
        yield from csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE)


def _words(label: str) -> list[str]:
    return sorted(set(re.findall(r"\w{3,}", label.lower())) - {"the", "and"})


def _differs(rival: Entity, entity: Entity) -> bool:
    """No reader can tell apart two entities that go by the same name."""
    return _spoken(rival.label) not in map(_spoken, (entity.label, *entity.aliases))


def _spoken(name: str) -> list[str]:
    return re.findall(r"\w+", name.casefold().removeprefix("the "))


def trials(graph: Graph, how: str, count: int, seed: int) -> list[tuple[Case, Reply]]:
    draw = random.Random(seed)
    pick = graph.nearest_rival if how == "nearest" else graph.random_rival
    found: list[tuple[Case, Reply]] = []
    while len(found) < count:
        entity, kind = draw.choice(graph.typed)
        if rival := pick(entity, kind, draw):
            question = "Who is it?" if kind == HUMAN else "Which one is it?"
            case = Case(
                question=question, form="open", answer=entity.label, accepted=entity.aliases
            )
            found.append((case, Reply(text=draw.choice(FRAMES).format(rival.label))))
    return found


def share_accepted(reader: Reader, pairs: list[tuple[Case, Reply]]) -> float:
    return sum(verdict.label == "correct" for verdict in reader.verdicts(pairs)) / len(pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-n", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--nli", nargs="?", const=DEFAULT_NLI_MODEL)
    options = parser.parse_args()
    graph, reader = Graph(options.folder), Reader(nli=options.nli)
    for how in ("random", "nearest"):
        share = share_accepted(reader, trials(graph, how, options.n, options.seed))
        print(f"{how} rivals accepted: {share:.2%} of {options.n:,} ({reader.settings})")


if __name__ == "__main__":
    main()
