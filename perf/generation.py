"""`generate -n 10000` against swipl only consulting the same facts, and at ten times the facts.

python -m perf.generation DB [--repeats 3]
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from factmorph.facts.base import FactBase, open_fact_base, write_fact_base
from factmorph.facts.catalogue import INSTANCE_OF, SUBCLASS_OF, TAXON_RANK
from factmorph.files import write_lines
from factmorph.records.facts import WIKIDATA_ID, SourceRecord
from factmorph.rules.export import quoted
from perf.goals import Figure, conclude
from perf.processes import FACTMORPH, measure

COPIES = 10
_ID_STEP = 10**9


def copied(base: FactBase) -> Iterator[SourceRecord]:
    """Disjoint copies of the graph, under new ids and labels, with the same classes."""
    classes = {fact.object for fact in base.facts([INSTANCE_OF, SUBCLASS_OF, TAXON_RANK])}

    def renamed(id_: str, copy: int) -> str:
        is_item = id_[0] == "Q" and WIKIDATA_ID.fullmatch(id_) and id_ not in classes
        return f"Q{int(id_[1:]) + copy * _ID_STEP}" if is_item else id_

    for copy in range(COPIES):
        mark = f" {'ABCDEFGHIJ'[copy]}" if copy else ""
        for fact in base.facts():
            yield fact._replace(
                subject=renamed(fact.subject, copy), object=renamed(fact.object, copy)
            )
        for entity in base.entities():
            if not copy or renamed(entity.id, copy) != entity.id:
                yield entity._replace(id=renamed(entity.id, copy), label=entity.label + mark)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("db", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("-n", type=int, default=10_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, open_fact_base(args.db) as base:
        folder = Path(scratch)
        clauses = (f"fact({','.join(map(quoted, fact[:3]))})." for fact in base.facts())
        write_lines(folder / "facts.pl", clauses)
        sizes = base.summary().facts, write_fact_base(folder / "large.db", copied(base)).facts
        generate = (*FACTMORPH, "generate", "-n", args.n, "-o", "suite.jsonl", "--facts")
        commands = {
            f"swipl consults {sizes[0]:,} facts": ("swipl", "-g", "halt", "facts.pl"),
            f"generate from {sizes[0]:,} facts": (*generate, args.db.resolve()),
            f"generate from ten copies, {sizes[1]:,} facts": (*generate, "large.db"),
        }
        rounds = [[measure(*c, cwd=folder) for c in commands.values()] for _ in range(args.repeats)]
    seconds, peaks = [], []
    for name, measures in zip(commands, zip(*rounds, strict=True), strict=True):
        seconds.append(median(each.seconds for each in measures))
        peaks.append(max(each.peak_megabytes for each in measures))
        print(f"{name}: {seconds[-1]:.1f} s, largest process {peaks[-1]:,.0f} MB")
    conclude(
        Figure("generate / swipl consulting", seconds[1] / seconds[0], at_most=3),
        Figure("time at ten times the facts", seconds[2] / seconds[1], at_most=12),
        Figure("peak MB", peaks[1], at_most=1500),
    )


if __name__ == "__main__":
    main()
