"""Fine-tune a model on MultiNLI pairs, and measure it on others before and after.

    python perf/tuning.py mnli_validation.csv.gz -o DIR [--base NAME] [--pairs N] [--test N]

The file is the copy in technion-cs-nlp/LLMsKnow, which quotes both texts inside a question. The
labels are those of MultiNLI's annotators (Williams et al., 2018). The script fails unless the tuned
model is ahead of its starting point.
"""

import argparse
import json
import random
import re
import sys
import tempfile
from pathlib import Path

from factmorph.api.tuning import tune_nli
from factmorph.files import write_lines
from factmorph.reports.tuning import tuning_report
from factmorph.settings.papers import Tuning
from factmorph.tables import read_table
from factmorph.tables.rows import Layout

QUESTION = re.compile(r'For the statement, "(.*)", does the hypothesis "(.*)" represent ', re.S)


def pairs_by_premise(path: Path) -> list[list[str]]:
    groups: dict[str, list[str]] = {}
    for row in read_table(path, [Layout("MultiNLI questions", ("Question", "Answer"))]):
        texts = QUESTION.match(row.text("Question"))
        if texts and all(map(str.strip, texts.groups())):
            # This copy dropped the closing full stops.
            premise, hypothesis = (re.sub(r"(?<=\w)$", ".", text) for text in texts.groups())
            label = row.text("Answer").replace("neutrality", "neutral")
            pair = {"premise": premise, "hypothesis": hypothesis, "label": label}
            groups.setdefault(premise, []).append(json.dumps(pair))
    # The copy was drawn with replacement.
    return [list(dict.fromkeys(group)) for group in groups.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("copy", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--base", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--pairs", type=int, default=1000)
    parser.add_argument("--test", type=int, default=300)
    parser.add_argument("--4bit", dest="four_bit", action="store_true", default=None)
    options = parser.parse_args()

    groups = pairs_by_premise(options.copy)
    random.Random(0).shuffle(groups)
    halves = [[pair for group in groups[start::2] for pair in group] for start in (0, 1)]
    tuning = Tuning(
        epochs=1, batch_size=8, learning_rate=5e-4, validation_share=0.03, four_bit=options.four_bit
    )
    with tempfile.TemporaryDirectory() as scratch:
        training, test = Path(scratch, "training.jsonl"), Path(scratch, "test.jsonl")
        write_lines(training, halves[0][: options.pairs])
        write_lines(test, halves[1][: options.test])
        tuned = tune_nli(
            training,
            test=test,
            base=options.base,
            output=options.output,
            tuning=tuning,
            progress=True,
        )
    print(tuning_report(tuned))
    assert tuned.test
    sys.exit(tuned.test.after.macro_f1 <= tuned.test.before.macro_f1)


if __name__ == "__main__":
    main()
