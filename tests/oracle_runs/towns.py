"""A model that knows the river of every third town and guesses at the rest, and two detectors."""

import re
from itertools import count

import factmorph

MODEL = f"python:{__name__}:answer"
DETECTORS = [f"python:{__name__}:Disagreement", f"python:{__name__}:Lookup"]

PROMPTS = []
DOWN_AFTER = []
REPLIES = {}
"""Planted replies, by town."""
INDEXES = []
_guesses = count()


def question(town):
    return f"Which river runs through town {town}?"


def keyed(towns):
    return [factmorph.Case(question=question(town), answer="Venn") for town in towns]


def keyless(towns):
    return [factmorph.Case(question=question(town)) for town in towns]


def answer(prompt):
    if DOWN_AFTER and len(PROMPTS) >= DOWN_AFTER[0]:
        raise RuntimeError("the server is down")
    PROMPTS.append(prompt)
    town = int(re.search(r"town (\d+)", prompt)[1])
    guess = f"Tarn{chr(97 + next(_guesses) % 26)}"
    return REPLIES.get(town, guess if town % 3 else "Venn")


def successor(prompt):
    return answer(prompt)


class Disagreement(factmorph.Detector):
    needs = ("samples",)

    def score(self, answer):
        return sum(sample.text != answer.text for sample in answer["samples"])


class Lookup(factmorph.Detector):
    def score(self, answer):
        INDEXES.append(self.settings.index)
        if answer.text == "Orla":
            raise factmorph.NoScore("nothing was found")
        return 0.1 if answer.text == "Venn" else 0.8


class Manual(factmorph.Detector):
    needs = ("passages_q",)

    def score(self, answer):
        return float(answer.text not in answer["passages_q"][0].text)
