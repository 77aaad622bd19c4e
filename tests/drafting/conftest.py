"""A small handbook, and a drafter that knows a few kinds of sentence."""

import csv
import re
from pathlib import Path

import pytest

import factmorph

PAGES = {
    "returns.md": "# Returns\n\n## Tents\n\nWe like to help.\n\nThe return window for tents is "
    "30 days. Keep the receipt.\n\n## Stoves\n\nThe return window for stoves is 14 days.\n",
    "shipping.md": "# Shipping\n\nThe express fee for parcels is $12. The carrier for freight is "
    "Northwind Haulage.\n",
}
_SAYS = re.compile(r"The ([a-z ]+) for ([a-z]+) is (.+?)\.(?:\s|$)")


class Drafter:
    def __init__(self):
        self.prompts = []
        self.extra = ""
        """Added to every draft."""
        self.opening = "What is"
        self.answers = {}
        """By question, in place of what the passage says."""
        self.misreads = {}
        """The same, by a word of one passage and the question."""
        self.otherwise = "NONE"

    def reply(self, prompt):
        self.prompts.append(prompt)
        passage, _, rest = prompt.partition("<passage>")[2].partition("</passage>")
        said = _SAYS.findall(passage)
        if questions := re.findall(r"^(\d+)\. (.*)", rest, re.MULTILINE):
            misread = {x: y for (word, x), y in self.misreads.items() if word in passage}
            return "\n".join(
                f"{number}. {misread.get(text) or self._answer(text, said)}"
                for number, text in questions
            )
        drafts = [
            f"Thing: {thing}\nAttribute: {name}\nValue: {value}\n"
            f"Question: {self.opening} the {name} for {thing}?\n"
            f"Question: For {thing}, which {name} applies?\n"
            for name, thing, value in said
        ]
        return "\n".join([*drafts, self.extra]).strip() or "NONE"

    def _answer(self, question, said):
        fitting = (value for name, thing, value in said if name in question and thing in question)
        return self.answers.get(question) or next(fitting, self.otherwise)


class Handbook:
    def __init__(self, folder: Path):
        self.docs, self.table, self.model = folder / "docs", folder / "facts.csv", Drafter()
        self.suite = folder / "suite.jsonl"
        self.docs.mkdir()
        for name, text in PAGES.items():
            self.write(name, text)

    def write(self, name, text):
        (self.docs / name).write_text(text, encoding="utf-8")

    def change(self, name, old, new):
        text = (self.docs / name).read_text(encoding="utf-8")
        assert old in text
        self.write(name, text.replace(old, new))

    def draft(self, **options):
        self.model.prompts.clear()
        return factmorph.draft_facts(
            self.docs, model=self.model.reply, output=self.table, **options
        )

    def rows(self):
        with self.table.open(encoding="utf-8-sig", newline="") as file:
            return {row["thing"]: row for row in csv.DictReader(file)}

    def save(self, rows, separator=","):
        """As a spreadsheet would."""
        names = list(dict.fromkeys(name for row in rows.values() for name in row))
        with self.table.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.DictWriter(file, names, delimiter=separator)
            writer.writeheader()
            writer.writerows(rows.values())

    def generate(self, n=None, **options):
        return factmorph.generate(n, **{"facts": self.table, "output": self.suite, **options})


@pytest.fixture
def book(tmp_path):
    return Handbook(tmp_path)
