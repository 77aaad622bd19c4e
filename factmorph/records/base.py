"""What all stored records share."""

import hashlib
import json
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, SerializerFunctionWrapHandler, model_serializer


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class SparseRecord(Record):
    """Some of its fields are written only where used, so they change no other record's hash."""

    left_out_if_empty: ClassVar[tuple[str, ...]] = ()

    @model_serializer(mode="wrap")
    def _without_empty_fields(self, dump: SerializerFunctionWrapHandler) -> Any:
        fields = dump(self)
        for name in self.left_out_if_empty:
            if not fields.get(name):
                fields.pop(name, None)
        return fields


def short_hash(*parts: object) -> str:
    """A stable 16-digit id for JSON-like values."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
