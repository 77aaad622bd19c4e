"""Several models on one suite: which options each one gets, and which folder."""

import re
from collections.abc import Sequence
from pathlib import Path

from factmorph.errors import InvalidInput
from factmorph.files import read_text, write_lines
from factmorph.settings.asking import ModelOptions, ModelSpec
from factmorph.settings.project import model_kind

_SERVED = ("openai", "ollama", "http")
_LOCAL = ("hf", "vllm")
_KINDS_BY_OPTION = {
    **dict.fromkeys(("base_url", "api_key_env", "headers", "extra_body"), _SERVED),
    **dict.fromkeys(("dtype", "device", "batch_size", "scheduler"), _LOCAL),
    "thinking": _SERVED + _LOCAL,
}
_OF_ONE_SERVER = ("base_url", "api_key_env", "headers")
_ASKED = ".comparing"


def share_options(
    models: Sequence[ModelSpec], options: ModelOptions, **in_turn: Sequence[str]
) -> list[ModelOptions]:
    """Each model's part of `options`. A value in `in_turn` is one for all, or one for each."""
    shares: list[dict[str, object]] = [{} for _ in models]
    given = {name: [value] for name, value in options.model_dump(exclude_defaults=True).items()}
    for name, values in (given | {name: list(v) for name, v in in_turn.items() if v}).items():
        takers = _takers(models, name, single=len(values) == 1)
        flag = "--header" if name == "headers" else f"--{name.replace('_', '-')}"
        if not takers:
            raise InvalidInput(f"{flag} applies to none of these models. Leave it out.")
        if len(values) not in (1, len(takers)):
            raise InvalidInput(
                f"{flag} is given {len(values)} times for {len(takers)} served model(s). "
                "Give it once for all of them, or once for each, in their order."
            )
        for turn, place in enumerate(takers):
            shares[place][name] = values[turn % len(values)]
    return [ModelOptions(**share) for share in shares]


def _takers(models: Sequence[ModelSpec], option: str, *, single: bool) -> list[int]:
    kinds = list(map(model_kind, models))
    accepting = _KINDS_BY_OPTION[option]
    if single and option in _OF_ONE_SERVER and "openai" in kinds:
        # Beside a hosted model, Ollama stays at its own address and is sent nobody's key.
        accepting = ("openai",)
    return [place for place, kind in enumerate(kinds) if kind in accepting]


def run_folders(output: Path, names: Sequence[str]) -> list[Path]:
    """A folder for each model, named after it."""
    folders: list[Path] = []
    for name in names:
        stem = re.sub(r"[^a-z0-9_.]+", "-", name.lower()).strip("-.")[-100:]
        candidates = (output / (f"{stem}-{n}" if n > 1 else stem) for n in range(1, len(names) + 1))
        folders.append(next(folder for folder in candidates if folder not in folders))
    return folders


class AskedRuns:
    """What an unfinished comparison has asked. No other finished run stands when it resumes."""

    def __init__(self, output: Path) -> None:
        self._path = output / _ASKED
        self._names = set(read_text(self._path).split()) if self._path.is_file() else set()

    def __contains__(self, folder: Path) -> bool:
        return folder.name in self._names

    def add(self, folder: Path) -> None:
        self._names.add(folder.name)
        write_lines(self._path, sorted(self._names))

    def clear(self) -> None:
        self._names.clear()
        self._path.unlink(missing_ok=True)
