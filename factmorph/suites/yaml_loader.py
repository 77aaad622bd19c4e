"""Reading YAML so that every value stays a text, where other loaders make False of "No"."""

from typing import Any

from yaml.composer import Composer
from yaml.constructor import BaseConstructor
from yaml.cyaml import CParser
from yaml.resolver import BaseResolver


class TextLoader(Composer, CParser, BaseConstructor, BaseResolver):  # type: ignore[misc]
    """Only the parser in C reads `{question: Why?}`, and only the composer in Python is safe from
    deep nesting."""

    def __init__(self, text: str) -> None:
        CParser.__init__(self, text)
        for part in (Composer, BaseConstructor, BaseResolver):
            part.__init__(self)

    def construct_scalar(self, node: Any) -> Any:
        is_null = not node.style and node.value in ("null", "~")
        return "" if is_null else super().construct_scalar(node)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        """With the fields that `<<: *anchor` brings in."""
        own = super().construct_mapping(node, deep)
        merged = own.pop("<<", [])
        for other in merged if isinstance(merged, list) else [merged]:
            own = other | own if isinstance(other, dict) else own
        return own
