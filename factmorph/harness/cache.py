"""Replies kept between runs in SQLite, under a hash of the model and the whole request."""

import hashlib
import json
import os
import sqlite3
import warnings
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from factmorph.harness.model import Model, Request
from factmorph.harness.redaction import MASK
from factmorph.records.replies import Reply

FORMAT = 1
_MASKED_FOR = "masked_for"


def cache_for(model: Model, wanted: bool | None = None) -> "ReplyCache | None":
    """The cache that this model may use. Unless the user has a say, only pinned weights get one."""
    return ReplyCache(model) if (model.info.pinned if wanted is None else wanted) else None


def cache_path() -> Path:
    user_caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get("FACTMORPH_CACHE_DIR") or user_caches / "factmorph")
    return folder / "replies.sqlite"


class ReplyCache:
    """Safe to share between processes. If the file fails, the run warns and goes on without it."""

    def __init__(self, model: Model) -> None:
        self._path = cache_path()
        self._model = json.dumps([version("factmorph"), model.cache_identity()], sort_keys=True)
        self._database: sqlite3.Connection | None = None
        try:
            self._database = _connect(self._path)
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)

    def get(self, request: Request) -> Reply | None:
        rows = self._execute("SELECT reply FROM replies WHERE key = ?", self._key(request))
        try:
            reply = Reply.model_validate_json(rows[0][0]) if rows else None
        except ValidationError:
            return None
        if reply is None:
            return None
        # Another case may need the text that was masked for this one.
        if MASK in rows[0][0] and json.loads(rows[0][0]).get(_MASKED_FOR) != _masking_of(request):
            return None
        return reply.model_copy(update={"cached": True, "seconds": 0.0})

    def put(self, request: Request, reply: Reply) -> None:
        # Filters and context sizes change while the weights stay, so a refusal is not kept.
        if reply.finish in ("stop", "length"):
            stored = reply.model_dump_json(exclude_defaults=True)
            if MASK in stored:
                stored = json.dumps({**json.loads(stored), _MASKED_FOR: _masking_of(request)})
            self._execute("REPLACE INTO replies VALUES (?, ?)", self._key(request), stored)

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _key(self, request: Request) -> str:
        return hashlib.sha256((self._model + json.dumps(request.model_dump())).encode()).hexdigest()

    def _execute(self, statement: str, *values: str) -> list[tuple[str]]:
        try:
            return self._database.execute(statement, values).fetchall() if self._database else []
        except sqlite3.Error as error:
            self._give_up(error)
            return []

    def _give_up(self, error: Exception) -> None:
        self.close()
        warnings.warn(
            f"The reply cache {self._path} cannot be used ({error}). Going on without it. "
            "Delete it, or point FACTMORPH_CACHE_DIR elsewhere.",
            stacklevel=1,
        )


def _masking_of(request: Request) -> str | None:
    return request.masking.digest if request.masking else None


def _connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
    try:
        # SQLite does not wait for its own lock while it switches a new file to WAL.
        with FileLock(path.with_suffix(".lock"), timeout=60):
            (found,) = database.execute("PRAGMA user_version").fetchone()
            if found not in (0, FORMAT):
                raise sqlite3.DatabaseError(f"it has format {found}, not {FORMAT}")
            database.executescript(f"""
                PRAGMA journal_mode = WAL;
                PRAGMA synchronous = NORMAL;
                CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT NOT NULL);
                PRAGMA user_version = {FORMAT};
            """)
    except BaseException:
        database.close()
        raise
    return database
