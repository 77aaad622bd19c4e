"""Opening users' files, and writing ours so that nobody sees half of one."""

import bz2
import codecs
import gzip
import hashlib
import io
import os
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

from factmorph.errors import InvalidInput

StrPath = str | os.PathLike[str]

MAX_RECORD = 32 << 20
"""The longest line or record that is read, after decompression."""

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open}


def content_suffix(path: Path) -> str:
    """The suffix that tells the format: `.tsv` for `facts.TSV.gz`."""
    if path.suffix.lower() in _DECOMPRESSORS:
        path = path.with_suffix("")
    return path.suffix.lower()


@contextmanager
def reading_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, compressed or not. Failures while it is open become `InvalidInput`."""
    try:
        with _DECOMPRESSORS.get(path.suffix.lower(), open)(path, "rb") as stream:
            yield stream
    except FileNotFoundError:
        raise InvalidInput(f"{path} does not exist. Check the path.") from None
    except IsADirectoryError:
        raise InvalidInput(f"{path} is a folder. Name a file in it.") from None
    except (EOFError, zlib.error):
        raise InvalidInput(f"{path} is cut off or damaged. Download or save it again.") from None
    except OSError as error:
        raise InvalidInput(f"{path} cannot be read: {error.strerror or error}") from None


@contextmanager
def reading(path: Path, *, encoding: str | None = None) -> Iterator[IO[str]]:
    """Open text as `reading_bytes` does. Pass `encoding` where the user has `--encoding`."""
    with reading_bytes(path) as stream:
        try:
            codec = codecs.lookup(encoding or "utf-8").name
            text = io.TextIOWrapper(stream, "utf-8-sig" if codec == "utf-8" else codec, newline="")
        except LookupError:
            raise InvalidInput(f"{encoding!r} is no known encoding. Try cp1252.") from None
        try:
            with text:
                yield text
        except UnicodeError:
            other = ", or pass --encoding with its encoding, such as cp1252 or utf-16"
            raise InvalidInput(
                f"{path} is not {codec.upper()} text. Save it as UTF-8{other if encoding else ''}."
            ) from None


def too_large(where: str) -> InvalidInput:
    return InvalidInput(
        f"{where} is past the limit of {MAX_RECORD >> 20} MiB for one line or record. "
        "Check that the file is what its name says, and that every quote and bracket is closed."
    )


def unwritable(path: Path, error: OSError) -> InvalidInput:
    return InvalidInput(f"{path} cannot be written: {error.strerror or error}")


def as_named(named: StrPath, absolute: Path) -> Path:
    """The user's own spelling of a path, unless the working folder has changed under it."""
    return Path(named) if Path(named).absolute() == absolute else absolute


def read_only_uri(path: StrPath) -> str:
    """For SQLite. `Path.as_uri` makes a network share's server a host, which SQLite refuses."""
    return f"file:{quote(os.fsencode(path), safe='')}?mode=ro"


def read_text(path: Path) -> str:
    with reading(path) as stream:
        return stream.read()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` only if the block succeeds."""
    # A link stays a link: the file behind it is replaced.
    target = Path(os.path.realpath(path))
    scratch = target.parent / f".{target.name[:50]}.{uuid.uuid4().hex[:8]}.tmp"
    try:
        if path.exists() and not path.is_file():
            kind = "a folder" if path.is_dir() else "a device or a pipe"
            raise InvalidInput(f"{path} is {kind}. Name a file to write.")
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        scratch.replace(target)
    except OSError as error:
        raise unwritable(path, error) from None
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Write lines as they come, compressed if the name says so."""
    with replacing(path) as scratch, scratch.open("wb") as file:
        stream: io.BufferedIOBase = file
        if path.suffix.lower() == ".gz":
            # With no name or time in the header, the same lines give the same bytes.
            stream = gzip.GzipFile("", "wb", fileobj=file, mtime=0)
        elif path.suffix.lower() == ".bz2":
            stream = bz2.BZ2File(file, "wb")
        with stream:
            stream.writelines(f"{line}\n".encode() for line in lines)


def digest_of(*paths: Path) -> str:
    """A short hash of the files' contents."""
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]
