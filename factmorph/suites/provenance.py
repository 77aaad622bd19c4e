"""What a suite's sidecar says of how the suite was made."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from factmorph.errors import InvalidInput, first_problem
from factmorph.files import read_text
from factmorph.records.suites import Provenance
from factmorph.suites import sidecar_of


def read_provenance(suite: Path) -> Provenance | None:
    """None if the sidecar was not kept."""
    sidecar = sidecar_of(suite)
    if not sidecar.is_file():
        return None
    try:
        return Provenance.model_validate_json(read_text(sidecar))
    except ValidationError as error:
        raise InvalidInput(f"{sidecar}: {first_problem(error)}. Restore or delete it.") from None


READING_OPTIONS = ("date_order", "sheet", "name_column", "columns")
"""Those that say how tables are read. They hold for whatever is done with the suite later."""


def reading_options(provenance: Provenance | None, **given: object) -> dict[str, Any]:
    """As keywords. One that is given now wins over the sidecar's."""
    kept = provenance.options if provenance else {}
    options = {name: given.get(name) or kept.get(name) for name in READING_OPTIONS}
    return {name: value for name, value in options.items() if value}


Files = Mapping[str, Sequence[Path]]
"""A suite's inputs, by the flag that names them."""


def recorded(files: Files) -> dict[str, str | list[str]]:
    """For the sidecar's options: one name, or a list of several."""
    names = {flag: [path.name for path in dict.fromkeys(paths)] for flag, paths in files.items()}
    return {flag: found if found[1:] else found[0] for flag, found in names.items() if found}


def flags_of(provenance: Provenance, *flags: str) -> str:
    """As they were typed to make the suite."""
    return " ".join(f"--{flag} {name}" for flag in flags for name in _names(provenance, flag))


def lacking(provenance: Provenance, files: Files) -> str:
    """The flags that named more files than they do now. A file may have been renamed."""
    fewer = (flag for flag in files if len({*files[flag]}) < len(_names(provenance, flag)))
    return flags_of(provenance, *fewer)


def _names(provenance: Provenance, flag: str) -> list[object]:
    names = provenance.options.get(flag, [])
    return names if isinstance(names, list) else [names]
