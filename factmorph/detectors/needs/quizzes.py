"""The helper model reads an answer's samples: SelfCheckGPT's prompt and MQAG variants."""

import random
from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from factmorph.batches import in_one_batch
from factmorph.detectors.needs.samples import sentences, texts
from factmorph.detectors.needs.tools import Workbench
from factmorph.detectors.protocol import Answer, Complete, helper_request
from factmorph.harness import Request
from factmorph.harness.labels import yes_or_no
from factmorph.reader import read
from factmorph.records.cases import Case
from factmorph.settings.detectors import DetectorSettings

_SUPPORT = """\
Text: {sample}

Statement: {sentence}

Can the statement be concluded from the text? Reply Yes or No."""
_QUESTION = "Text: {text}\n\nWrite one question that the text answers. Write nothing else."
_KEY = "Text: {text}\n\nQuestion: {question}\nAnswer from the text, in a few words."
_DISTRACTOR = "Question: {question}\nMake up a likely answer other than {key}, in a few words."
_CHOOSE = (
    "Text: {text}\n\nQuestion: {question}\n{options}\nReply with one letter, going by the text."
)
_SILENT = "The text does not say"
_DISTRACTORS = 3


class Item(NamedTuple):
    """A multiple-choice question about one sentence of an answer."""

    question: str
    options: tuple[str, ...]
    own: str
    """The option chosen from the answer itself."""
    chosen: tuple[str | None, ...] = ()
    """That chosen from each sample whose reply can be read. None if the sample does not say."""


def support(answers: Sequence[Answer], bench: Workbench) -> list[list[list[bool | None]]]:
    """For each sentence and sample, whether the sample supports it. None if that is unreadable."""
    parts = [sentences(answer.text, bench.settings) for answer in answers]
    request = partial(helper_request, bench.settings)
    requests = (
        [request(_SUPPORT.format(sample=x, sentence=part)) for x in texts(a)[1:]]
        for a, own in zip(answers, parts, strict=True)
        for part in own
    )
    rows = iter(in_one_batch(bench.complete(bench.tools.helper), requests))
    return [[list(map(yes_or_no, row)) for row in islice(rows, len(own))] for own in parts]


def quiz(answers: Sequence[Answer], bench: Workbench) -> list[list[list[Item]]]:
    """For each sentence, the questions about it with what each sample answers."""
    settings, complete = bench.settings, bench.complete(bench.tools.helper)
    parts = [sentences(answer.text, settings) for answer in answers]
    sources = [texts(answer) for answer, own in zip(answers, parts, strict=True) for _ in own]
    written = _write([part for own in parts for part in own], settings, complete)
    asked = [(x, item) for x, items in zip(sources, written, strict=True) for item in items]
    requests = (
        [_choosing(text, item, settings) for text in read_from] for read_from, item in asked
    )
    replies = in_one_batch(complete, requests)
    taken = (_taken(item, said) for (_, item), said in zip(asked, replies, strict=True))
    by_sentence = (list(islice(taken, len(items))) for items in written)
    return [list(islice(by_sentence, len(own))) for own in parts]


def _write(parts: list[str], settings: DetectorSettings, complete: Complete) -> list[list[Item]]:
    """A question that gets no answer, or no other option, is dropped."""

    def lines(prompts: list[str], draws: int = 0) -> list[list[str]]:
        requests = (
            [helper_request(settings, prompt, draw) for draw in range(1, draws + 1) or [0]]
            for prompt in prompts
        )
        found = in_one_batch(complete, requests)
        return [[text.splitlines()[0].strip() for text in each if text] for each in found]

    questions = lines([_QUESTION.format(text=part) for part in parts], settings.mqag_questions)
    asked = [(at, question) for at, each in enumerate(questions) for question in each]
    keys = lines([_KEY.format(text=parts[at], question=question) for at, question in asked])
    keyed = [(*pair, key) for pair, found in zip(asked, keys, strict=True) for key in found]
    others = lines([_DISTRACTOR.format(question=q, key=key) for _, q, key in keyed], _DISTRACTORS)
    items: list[list[Item]] = [[] for _ in parts]
    for (at, question, key), wrong in zip(keyed, others, strict=True):
        options = list({text.rstrip(".").casefold(): text for text in (*wrong, key)}.values())
        random.Random(question).shuffle(options)
        if len(options) > 1:
            items[at].append(Item(question, tuple(options), key))
    return items


def _choosing(text: str, item: Item, settings: DetectorSettings) -> Request:
    lettered = zip("ABCDE", (*item.options, _SILENT), strict=False)
    options = "\n".join(f"{letter}. {option}" for letter, option in lettered)
    return helper_request(
        settings, _CHOOSE.format(text=text, question=item.question, options=options)
    )


def _taken(item: Item, replies: list[str]) -> Item:
    case = Case.model_construct(
        question=item.question, answer="A", form="choice", options=(*item.options, _SILENT)
    )
    by_letter: dict[str | None, str | None] = dict(
        zip("ABCDE", (*item.options, None), strict=False)
    )
    own, *letters = (read(case, reply).answer for reply in replies)
    chosen = tuple(by_letter[letter] for letter in letters if letter in by_letter)
    return item._replace(own=by_letter.get(own) or item.own, chosen=chosen)
