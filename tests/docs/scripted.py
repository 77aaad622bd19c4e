"""The model behind every spec in the manual. It knows two thirds of its folder's suite."""

import json
import zlib
from pathlib import Path

from factmorph import Model, ModelInfo, Reply
from factmorph.records.replies import Token

OPPOSITE = {"Yes": "No", "No": "Yes", "True": "False", "False": "True"}


def answer(prompt):
    return _reply(prompt, _answer_key(), sample=0)[0]


class Scripted(Model):
    in_process = gives_logprobs = batches_prompts = takes_history = True
    batch_size = 64

    def __init__(self, kind, name, options):
        super().__init__(ModelInfo(spec=f"{kind}:{name}"))
        self._key = _answer_key()

    def complete(self, requests, timeout):
        for index, request in enumerate(requests):
            text, logprob = _reply(request.prompt, self._key, request.sample)
            token = Token(text=text, logprob=logprob, top=(("A", logprob), ("B", -1.0)))
            yield index, Reply(text=text, tokens=None if request.logprobs is None else (token,))


_keys = {}


def _answer_key():
    suite = Path("suite.jsonl").read_text("utf-8")
    if suite not in _keys:
        cases = sorted(map(json.loads, suite.splitlines()), key=lambda case: -len(case["question"]))
        _keys[suite] = {case["question"]: case["answer"] for case in cases}
    return _keys[suite]


def _drafting(prompt):
    question = "How many days of leave do staff have?"
    if "Questions:" not in prompt:
        return f"Value: 25 days\nQuestion: {question}"
    return "1. 25 days\n2. NONE" if f"1. {question}" in prompt else "NONE"


def _reply(prompt, key, sample):
    """It is sure of what it knows, and wavers elsewhere, so that detectors have a signal."""
    if "<passage>" in prompt:
        return _drafting(prompt), 0.0
    if "state the same thing" in prompt:
        return "Yes", 0.0
    if "Reply SUPPORT if" in prompt:
        return "SUPPORT 1", 0.0
    if prompt.startswith("Write "):
        return prompt.rpartition("\n")[2].replace("?", " exactly?"), 0.0
    question = next((question for question in key if question in prompt), prompt)
    dice = zlib.crc32(question.encode())
    if question in key and dice % 3:
        return key[question], -(dice % 100) / 200
    if "Answer Yes or No" in prompt and question not in key:
        return "Yes", -1.0
    guess = OPPOSITE.get(key.get(question)) or ("Atlantis", "Narnia", "Mordor")[sample % 3]
    return guess, -0.4 - (dice % 100) / 100
