"""What drafting remembers beside the table, so that it need not ask again or undo an edit."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, ValidationError

from factmorph.errors import InvalidInput
from factmorph.files import read_text, write_text
from factmorph.records.base import Record
from factmorph.records.drafting import DraftedFact


class PassageMemory(Record):
    file: str
    headings: tuple[str, ...]
    facts: tuple[DraftedFact, ...] = ()
    """Those that passed the checks within the passage."""
    dropped: dict[str, int] = Field(default_factory=dict)
    answers: dict[str, str] = Field(default_factory=dict)
    """What it says to the questions of other passages."""
    doubted: tuple[str, ...] = ()
    """Of those questions, the ones that a model which is easily misled may have misread."""


class Memory(Record):
    format: Literal[1] = 1
    passages: dict[str, PassageMemory] = Field(default_factory=dict)
    """By digest."""
    rows: dict[str, DraftedFact] = Field(default_factory=dict)
    """By id, each row as it was last drafted. What the table has otherwise is the user's edit."""
    deleted: dict[str, DraftedFact] = Field(default_factory=dict)

    def outdated(self) -> Self:
        """As if every passage had changed."""
        passages = {f"old {digest}": each for digest, each in self.passages.items()}
        return self.model_copy(update={"passages": passages})


def memory_of(table: Path) -> Path:
    return table.with_name(f"{table.name}.drafts.json")


def read_memory(table: Path) -> Memory:
    path = memory_of(table)
    try:
        return Memory.model_validate_json(read_text(path)) if path.exists() else Memory()
    except ValidationError:
        raise InvalidInput(
            f"{path} is damaged, or from a newer factmorph. Restore it, or delete it: every "
            f"passage is then asked again, and the rows of {table.name} are kept as your own."
        ) from None


def write_memory(table: Path, memory: Memory) -> None:
    text = memory.model_dump_json(indent=1)
    write_text(memory_of(table), text + "\n")
