"""Asking a model that no code can call: prompts go to files, and its replies are read from others.

Each prompt and each reply stands under a line `=== ID`.
"""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from factmorph.batches import batched
from factmorph.records.base import short_hash

_PROMPTS_A_FILE = 120


def read_entries(paths: Iterable[Path]) -> dict[str, str]:
    """The text under each `=== ID` line."""
    text = "\n".join(path.read_text() for path in sorted(paths))
    parts = re.split(r"^=== (\w+) *$", text, flags=re.MULTILINE)
    return dict(zip(parts[1::2], map(str.strip, parts[2::2]), strict=True))


def id_of(prompt: str) -> str:
    return short_hash(prompt)[:8]


class Replay:
    """A model whose replies are in WORK/replies/*.txt. It says `stand_in` where there is none."""

    def __init__(self, work: Path, stand_in: str) -> None:
        self._asked, self._stand_in = work / "asked", stand_in
        self._replies = read_entries(work.glob("replies/*.txt"))
        self.missing: dict[str, None] = {}
        """The prompts that had no reply, as an ordered set."""
        shutil.rmtree(self._asked, ignore_errors=True)

    def reply(self, prompt: str) -> str:
        if id_of(prompt) not in self._replies:
            self.missing[prompt] = None
        return self._replies.get(id_of(prompt)) or self._stand_in

    def ask(self, name: str, prompts: Iterable[str], opening: str = "") -> None:
        """Write prompts to WORK/asked. An `opening` that all share stands once in each file."""
        self._asked.mkdir(exist_ok=True)
        head = [f"Each prompt below starts with:\n\n{opening}"] if opening else []
        for batch in batched(prompts, _PROMPTS_A_FILE):
            entries = (f"=== {id_of(x)}\n{x.removeprefix(opening)}\n" for x in batch)
            path = self._asked / f"{name}-{id_of(batch[0])}.txt"
            path.write_text("\n".join([*head, *entries]))
            print(f"{path}: {len(batch)} prompts")
