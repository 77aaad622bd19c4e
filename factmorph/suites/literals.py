"""Lists and objects inside one cell, as JSON, Python, pandas and numpy write them."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

_TOKEN = re.compile(
    r"""[\s,]*+(?:(?P<text>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")
    |(?P<number>-?\d[\w.+-]*+)|(?P<name>[A-Za-z_][\w.]*+)(?P<follows>[(=]?)|(?P<mark>[][(){}:]))""",
    re.VERBOSE | re.DOTALL,
)
_OPENING = re.compile(r"(?:array\()?[\[{]|\(['\"]")
_SURELY_ONE = re.compile(r"""(?:array\()?\[\s*(?:['"]|\{\s*['"])""")
_CLOSING = {"[": "]", "(": ")", "{": "}"}
_CONSTANTS = {"True": True, "False": False, "None": None, "nan": None, "object": None}


def literal(cell: Any) -> Any:
    """The list or dict that a text spells. Anything else comes back as it is.

    A list that is damaged raises `ValueError`.
    """
    if not (isinstance(cell, str) and _OPENING.match(text := cell.strip())):
        return cell
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError):
        reader = _Reader(text)
        value = reader.value(reader.token())
        if reader.at == len(text):
            return value
    if _SURELY_ONE.match(text) and text.endswith(("]", "...")):
        raise ValueError("looks like a list, but is cut short or has a stray quote")
    return cell


class _Reader:
    """`ast.literal_eval` would join the items of numpy's ['a' 'b'], which has no commas."""

    def __init__(self, text: str) -> None:
        self._text, self.at = text, 0

    def token(self) -> re.Match[str]:
        if not (found := _TOKEN.match(self._text, self.at)):
            raise ValueError
        self.at = found.end()
        return found

    def value(self, token: re.Match[str]) -> Any:
        if token["text"] and "\\" not in token["text"]:
            return token["text"][1:-1]
        if written := token["text"] or token["number"]:
            with warnings.catch_warnings(action="ignore"):  # about unknown escapes
                return ast.literal_eval(written.replace("\r", r"\r").replace("\n", r"\n"))
        if token["follows"] == "(":  # As in array([...], dtype=object) and Document(text=...).
            items, named = self._parts(")")
            return items[0] if items else {"type": token["name"]} | named
        if token["mark"] in _CLOSING:
            items, named = self._parts(_CLOSING[token["mark"]])
            return named if token["mark"] == "{" and not items else items
        if token["name"] in _CONSTANTS:
            return _CONSTANTS[token["name"]]
        raise ValueError

    def _parts(self, closing: str) -> tuple[list[Any], dict[str, Any]]:
        items: list[Any] = []
        named: dict[str, Any] = {}
        while (token := self.token())["mark"] != closing:
            if token["name"] == "dtype":
                self.token()
            elif token["follows"] == "=":
                named[token["name"]] = self.value(self.token())
            elif token["mark"] == ":" and items:
                named[str(items.pop())] = self.value(self.token())
            else:
                items.append(self.value(token))
        return items, named
