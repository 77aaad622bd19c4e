"""What all stored records share."""

import hashlib
import json

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


def short_hash(*parts: object) -> str:
    """A stable 16-digit id for JSON-like values."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
