"""A shop's own questions, and an assistant whose knowledge is a file that a test can edit."""

import json
import sys
from pathlib import Path

PRICES = {f"Lamp {chr(65 + n)}{chr(97 + n)}": 20 + 7 * n for n in range(12)}

APP = """
import json, re
from pathlib import Path

HERE = Path(__file__).parent

def answer(prompt):
    with (HERE / "calls.log").open("a") as log:
        log.write(prompt.splitlines()[0] + "\\n")
    said = json.loads((HERE / "replies.json").read_text())
    return said.get("*", said.get(re.search(r"Lamp \\w+", prompt)[0]))
"""


class Shop:
    model = "python:shop_app:answer"

    def __init__(self, folder, products=12):
        self.folder = folder
        self.prices = dict(list(PRICES.items())[:products])
        (folder / "shop_app.py").write_text(APP)
        sys.modules.pop("shop_app", None)
        self.write_suite()
        self.says()

    def write_suite(self):
        rows = (
            {"question": f"What does {name} cost?", "answer": f"${price}"}
            for name, price in self.prices.items()
        )
        (self.folder / "suite.jsonl").write_text("\n".join(map(json.dumps, rows)))

    def says(self, replies=()):
        """The right price, except for `replies`. The key * replies to everything."""
        right = {name: f"{name} costs ${price}." for name, price in PRICES.items()}
        (self.folder / "replies.json").write_text(json.dumps(right | dict(replies)))
        (self.folder / "calls.log").write_text("")

    @property
    def calls(self):
        return (self.folder / "calls.log").read_text().splitlines()


def words(text):
    return " ".join(text.split())


def table_assistant(facts="known.csv"):
    """Source of an assistant that answers a table's open questions from `facts`, in sentences."""
    return f"""
import csv
from pathlib import Path

def answer(prompt):
    rows = csv.DictReader(Path(__file__).with_name({facts!r}).open(encoding="utf-8"))
    named = [row for row in rows if row["Product"] in prompt]
    if len(named) == 1 and prompt.startswith("What is the price"):
        return f"The price of {{named[0]['Product']}} is {{named[0]['Price']}}."
    if len(named) == 1 and prompt.startswith("What is the weight"):
        return f"It weighs {{named[0]['Weight (kg)']}} kg."
    return "I do not know."
"""


def pyproject(text, folder=Path()):
    (folder / "pyproject.toml").write_text(f"[tool.factmorph]\n{text}\n")
