"""From a spec to a retriever, through the `factmorph.retrievers` entry points."""

import os
import re
from functools import cache
from importlib.metadata import EntryPoints, entry_points
from pathlib import Path

from factmorph.errors import InvalidInput
from factmorph.files import StrPath
from factmorph.retrieval.protocol import Retriever

FOLDER_KIND = "tantivy"

# One letter before a colon is a Windows drive.
_KIND = re.compile(r"([A-Za-z][\w-]+):(.*)", re.DOTALL)


def open_retriever(spec: StrPath) -> Retriever:
    """Open an index folder, or `KIND:NAME`. An index that cannot be searched raises here."""
    kind, name = parse_spec(spec)
    retriever: Retriever = _kinds()[kind].load()(name)
    return retriever


def parse_spec(spec: StrPath) -> tuple[str, str]:
    kinds = _kinds().names
    text = os.fspath(spec)
    named = _KIND.fullmatch(text.strip())
    if named and named[1] in kinds and named[2]:
        return named[1], named[2]
    if text.strip() and (not named or Path(text).is_dir()):
        return FOLDER_KIND, text
    # The rest is not shown: it may be a URL with a password in it.
    start = f"{named[1]}:..." if named else "An empty name"
    raise InvalidInput(
        f"{start} names no index. Name a folder, or write KIND:NAME, where KIND is one of "
        f"{', '.join(sorted(kinds))}. For example: opensearch:http://localhost:9200/wiki"
    )


@cache
def _kinds() -> EntryPoints:
    return entry_points(group="factmorph.retrievers")
