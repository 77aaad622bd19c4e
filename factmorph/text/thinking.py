"""A reasoning model's drafts, set apart from what it finally says."""

import re
from typing import NamedTuple

_NAME = r"(?:\w{1,10}:)?(?:think|thinking|thought|reasoning)"
_MARKS = (
    (rf"(?i:<{_NAME}>)", rf"(?i:</{_NAME}>)"),
    (r"(?i:\[THINK\])", r"(?i:\[/THINK\])"),
    ("◁think▷", "◁/think▷"),  # Kimi
    (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),  # OpenThinker
    (r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),  # Command
    (r"<\|channel>thought", r"<channel\|>"),  # Gemma
    (
        r"(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>",  # gpt-oss
        r"(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>",
    ),
    (r"\Aanalysis(?=[A-Z][a-z]* \w)", "assistantfinal"),  # The same, without its special tokens.
    (
        r"\AHere are my reasoning steps:(?=(?s:.*)\[BEGIN FINAL)",
        r"\[BEGIN FINAL RESPONSE\]",
    ),  # Apriel
    (r"\AThinking\.\.\.\n(?=(?s:.*)\.\.\.done thinking)", r"(?m:^\.\.\.done thinking\.)"),  # Ollama
)
"""How a block opens and closes. Plain words open one only if its end follows."""
_OPENING, _CLOSING = map("|".join, zip(*_MARKS, strict=True))
_TAG = re.compile(f"{_OPENING}|(?P<closing>{_CLOSING})")
_IN_WORDS = re.compile(  # Granite
    r"Here(?: is|'s) my thought process:(.*?)Here(?: is|'s) my response:(.*)", re.DOTALL
)
_AROUND_ANSWER = re.compile(
    r"<\|(?:(?:begin|end)_of_solution|(?:START|END)_RESPONSE|return)\|>|\[END FINAL RESPONSE\]"
)


class Separated(NamedTuple):
    text: str
    thinking: str


def separate_thinking(raw: str) -> Separated:
    """Split `<think>` blocks, and other models' marks for the same, off a reply.

    A block that never closes runs to the end. A closing tag with no opening one, which a chat
    template leaves when it writes the opening tag itself, ends a block that began with the reply.
    """
    if found := _IN_WORDS.match(raw.lstrip()):
        return Separated(found[2].strip(), found[1].strip())
    said: list[str] = []
    thought: list[str] = []
    inside, start = False, 0
    for tag in _TAG.finditer(raw):
        (thought if inside else said).append(raw[start : tag.start()])
        closing = bool(tag["closing"])
        if closing and not inside:
            thought += said
            said = []
        inside, start = not closing, tag.end()
    if not start:
        return Separated(raw, "")
    (thought if inside else said).append(raw[start:])
    return Separated(_AROUND_ANSWER.sub("", _joined(said)).strip(), _joined(thought))


def _joined(parts: list[str]) -> str:
    return "\n".join(filter(None, map(str.strip, parts)))
