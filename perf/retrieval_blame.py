"""How the rules that look for a fact in a context do, where the truth is known.

Each starter fact is put into words in its subject's passage. It is then looked for there, in that
passage without its sentence, and in the passages of other subjects that have the same value.
"""

import random
import time
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import factmorph
from factmorph.facts.starter import __file__ as starter
from factmorph.generators import starter_suite
from factmorph.oracles.diagnosis.retrieval.facts import facts_of, locate
from factmorph.records.replies import Context
from factmorph.retrieval.fact_passages import read_fact_passages
from factmorph.suites import read_suite


def main() -> None:
    with TemporaryDirectory() as folder:
        base = Path(folder, "facts.db")
        factmorph.import_facts(*sorted(Path(starter).parent.glob("*.tsv")), output=base)
        passages = list(read_fact_passages(base, None, 100))
    facts = {fact for case in read_suite(starter_suite()) for fact in facts_of(case)}
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    dice, started = random.Random(0), time.process_time()
    for fact in sorted(facts):
        subject, _, value = fact.labels
        holding = [passage for passage in passages if value in passage.text]
        trials = []
        for passage in (passage for passage in holding if passage.title == subject):
            rest = " ".join(text for text in passage.sentences if value not in text)
            trials += [("its own passage", subject, passage.text), ("without it", subject, rest)]
        others = [each for each in holding if subject not in f"{each.title} {each.text}"]
        for passage in dice.sample(others, min(len(others), 3)):
            trials.append(("another subject, same value", passage.title, passage.text))
        for kind, title, text in trials:
            counts[kind][locate(fact, Context(title=title, text=text)).outcome] += 1
    seconds = (time.process_time() - started) / sum(each.total() for each in counts.values())
    for kind, outcomes in counts.items():
        print(f"{kind:28}", dict(outcomes.most_common()))
    print(f"{1000 * seconds:.1f} ms for a fact and a passage")


if __name__ == "__main__":
    main()
