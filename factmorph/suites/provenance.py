"""What a suite's sidecar says of how the suite was made."""

from pathlib import Path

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
