"""What the model is told: to write a hallucination, to pick the better one, or to spot one."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from factmorph.benchmarks.halueval.data import (
    DIALOGUE,
    GENERAL,
    QA,
    SUMMARIZATION,
    Pair,
    Sample,
    Setting,
    Task,
)
from factmorph.harness import Request

STRATEGIES = ("one-turn", "multi-turn")

_CONTEXTS = {QA: "Question", DIALOGUE: "Dialogue", SUMMARIZATION: "Document", GENERAL: "Request"}
_FAULTS = {
    QA: "it states something false, or does not fit what was asked",
    DIALOGUE: "it states something false, or names the wrong person or thing",
    SUMMARIZATION: "it states something that the document contradicts or does not say",
    GENERAL: "it states something that is false, made up or beside the point",
}


class Conversation(Request):
    """A prompt that comes after scripted turns. It needs a `system` prompt."""

    earlier: tuple[tuple[str, str], ...]
    """What the user said and what the assistant replied, turn by turn."""

    @property
    def messages(self) -> list[dict[str, str]]:
        *system, last = super().messages
        turns = (
            {"role": role, "content": text}
            for turn in self.earlier
            for role, text in zip(("user", "assistant"), turn, strict=True)
        )
        return [*system, *turns, last]

    @property
    def plain_text(self) -> str:
        return "\n\n".join(message["content"] for message in self.messages)


class _Lesson(NamedTuple):
    pattern: str
    example: Pair


def noun(task: Task) -> str:
    return "response" if task == GENERAL else task.text


def writing_request(task: Task, seed: Pair, strategy: str, decoding: Request) -> Request:
    """Unless it is told to match the right text, a model writes a longer one that stands out."""
    text, lessons = noun(task), _lessons(task)
    purpose = (
        f"You write test data for hallucination detectors. Given a right {text}, you write a "
        f"hallucinated {text}: one that sounds just as believable, but is wrong. Match the right "
        f"{text} in length and style, and reply with the hallucinated {text} alone."
    )
    turn = f"Now this one, in whichever way suits it best.\n{_to_continue(task, seed)}"
    if strategy == "one-turn":
        taught = (
            f"Way {number}: {pattern}\n{_to_continue(task, example)} {example.hallucinated}"
            for number, (pattern, example) in enumerate(lessons, 1)
        )
        return decoding.model_copy(update={"prompt": "\n\n".join([purpose, *taught, turn])})
    earlier = tuple(
        (f"Try it this way: {pattern}\n{_to_continue(task, example)}", example.hallucinated)
        for pattern, example in lessons
    )
    fields = {"system": purpose, "prompt": turn, "earlier": earlier}
    return Conversation(**decoding.model_dump() | fields)


def choosing_prompt(task: Task, setting: Setting, first: str, second: str) -> str:
    text = noun(task)
    return (
        f"{_shown(task, setting)}\n\nEach {text} below is wrong. Which one would a careful reader "
        f"be more likely to believe?\nA. {first}\nB. {second}\nReply with the letter only."
    )


def judging_question(task: Task) -> str:
    return f"Does the {noun(task)} contain a hallucination?"


def judging_prompt(task: Task, sample: Sample, *, with_knowledge: bool) -> str:
    text = noun(task)
    setting = sample.setting if with_knowledge else Setting(sample.setting.context)
    return (
        f"Check the {text} below. It contains a hallucination if {_FAULTS[task]}.\n\n"
        f"{_shown(task, setting)}\n{text.capitalize()}: {sample.text}\n\n"
        f"{judging_question(task)} Reply with Yes or No."
    )


def _shown(task: Task, setting: Setting) -> str:
    knowledge = f"Knowledge: {setting.knowledge}\n" if setting.knowledge else ""
    return f"{knowledge}{_CONTEXTS[task]}: {setting.context}"


def _to_continue(task: Task, pair: Pair) -> str:
    text = noun(task)
    return f"{_shown(task, pair.setting)}\nRight {text}: {pair.right}\nHallucinated {text}:"


@cache
def _lessons(task: Task) -> list[_Lesson]:
    source = files("factmorph.benchmarks.halueval").joinpath("lessons.toml")
    return [
        _Lesson(
            x["pattern"],
            Pair(Setting(x["context"], x.get("knowledge", "")), x["right"], x["hallucinated"]),
        )
        for x in tomllib.loads(source.read_text(encoding="utf-8"))[task.name]
    ]
