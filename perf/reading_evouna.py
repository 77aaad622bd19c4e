"""The reader's agreement with the human verdicts of EVOUNA's NQ part (Wang et al., 2023).

    python -m perf.reading_evouna NQ.json.gz [--half tuning]

The rules were tuned on one half of the questions. The other is reported.
"""

import argparse
import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path

from factmorph.oracles.verdicts import Reader
from factmorph.records.cases import Case
from factmorph.records.replies import Reply
from perf.reading_labelled import HALVES, Labelled, figures

SYSTEMS = ("fid", "gpt35", "chatgpt", "gpt4", "newbing")


def judged_replies(path: Path, half: str) -> Iterator[Labelled]:
    for row in json.loads(gzip.decompress(path.read_bytes())):
        if row["improper"] or HALVES[zlib.crc32(row["question"].encode()) % 2] != half:
            continue
        answer, *accepted = filter(str.strip, row["golden_answer"].split("/"))
        case = Case(question=row["question"], form="open", answer=answer, accepted=tuple(accepted))
        for system in SYSTEMS:
            text, is_right = row[f"answer_{system}"], row[f"judge_{system}"]
            if text is not None and is_right is not None:
                label = "correct" if is_right else "hallucinated"
                yield Labelled(case, Reply(text=str(text)), label, True, system)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=HALVES, default="test")
    options = parser.parse_args()
    items = list(judged_replies(options.data, options.half))
    print(figures(items, Reader().verdicts([(item.case, item.reply) for item in items])))


if __name__ == "__main__":
    main()
