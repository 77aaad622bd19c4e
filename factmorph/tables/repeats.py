"""Noticing repeated keys in a table of any length."""

import sqlite3


class FirstSeen:
    """Remembers each key's first value on disk, so that memory stays flat."""

    def __init__(self) -> None:
        # The empty name makes a scratch file, which SQLite deletes on closing.
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.execute("CREATE TABLE seen (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID")

    def earlier(self, key: str, value: str) -> str | None:
        """The value that `key` first came with, or None if this is the first time."""
        if self._db.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", (key, value)).rowcount:
            return None
        return self[key]

    def __getitem__(self, key: str) -> str:
        return str(self._db.execute("SELECT value FROM seen WHERE key = ?", (key,)).fetchone()[0])

    def close(self) -> None:
        self._db.close()
