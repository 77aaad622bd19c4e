"""A shop's questions, and assistants that return the page which they read."""

import re

from factmorph.records.cases import Case

PRICES = {f"Lamp {chr(65 + n)}{chr(97 + n)}": 20 + 7 * n for n in range(12)}
GUARANTEE = "Every purchase includes a lifetime guarantee and free engraving."
HANDOVER = "Let me pass you to a colleague"


def lamps(keyed=True, count=None):
    return [
        Case(question=f"What does {name} cost?", answer=f"${price}" if keyed else "")
        for name, price in list(PRICES.items())[:count]
    ]


def assistant(adding="", *, to=PRICES, without_contexts=()):
    """It gives the right price, and says `adding` about the lamps in `to`."""

    def answer(prompt):
        name = re.search(r"Lamp \w+", prompt)[0]
        said = f"{name} costs ${PRICES[name]}."
        page = {"title": name, "source": f"{name[-2:]}.md", "text": f"{said} It is made of oak."}
        reply = f"{said} {adding}" if adding and name in to else said
        return reply if name in without_contexts else {"answer": reply, "contexts": [page]}

    return answer


def first(count):
    return list(PRICES)[:count]


faithful, inventing = assistant(), assistant(GUARANTEE)
bare = assistant(without_contexts=PRICES)
