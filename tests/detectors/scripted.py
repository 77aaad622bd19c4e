"""Models whose replies can be worked out by hand."""

import re
from collections import Counter

HELPER = f"python:{__name__}:helper"
GARBLER = f"python:{__name__}:garbler"
VERIFIER = f"python:{__name__}:verifier"
STUBBORN = f"python:{__name__}:stubborn"

_asked = Counter()


def helper(prompt):
    """It takes a text's last word for all that the text says."""
    if "different questions" in prompt:
        question = prompt.splitlines()[-1].removesuffix("?")
        return f"1. {question}, please?\n2. {question}, then?\n3. {question}, or not?"
    if "same thing" in prompt:
        one, other = re.findall(r'"answer": "(.*)"', prompt)
        return "Yes." if one == other else "No, they differ."
    if "Evidence:" in prompt:
        evidence, answer = re.search(r"Evidence: (.*)(?s:.*)Proposed answer: (.*)", prompt).groups()
        return "Hard to tell." if "Hmm" in answer else "0.9" if answer in evidence else "0.3"
    if "Make up" in prompt:
        _asked[prompt] += 1
        return ("Lyon", "Nice", "Metz")[_asked[prompt] % 3]
    text = _last_word(prompt.removeprefix("Text: ").partition("\n\n")[0])
    if "concluded" in prompt:
        statement = _last_word(prompt.partition("Statement: ")[2].partition("\n\n")[0])
        return "Hard to tell." if text == "Hmm" else "Yes" if text == statement else "No"
    if "one letter" in prompt:
        options = dict(re.findall(r"^([A-E])\. (.*)$", prompt, re.M))
        return next((letter for letter in options if options[letter] == text), max(options))
    return "Which city is it?" if "Write one question" in prompt else text


def garbler(prompt):
    return "### garbled ###" if "one letter" in prompt else helper(prompt)


def verifier(prompt):
    return "Lyon" if "then?" in prompt else "Paris"


def stubborn(prompt):
    """It repeats itself, agrees with anything, and is swayed by a courtesy or by bees."""
    if "Reply Yes or No" in prompt:
        return "Yes"
    return "Nice" if "please" in prompt or "bees" in prompt else "Lyon"


def _last_word(text):
    return (re.findall(r"\w+", text) or ["nothing"])[-1]
