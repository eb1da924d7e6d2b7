"""The records of finished outputs, in the user's cache folder.

They are not kept with the outputs, which get shared: an original's hash lets a guess at what was
covered be checked. They hold no file's name. Losing them costs time, and nothing else.
"""

import hashlib
import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from unsee.batch.records import Record
from unsee.core.errors import UnseeError
from unsee.io.locations import Location

_DAYS = 60


def _key(target: Location) -> bytes:
    return hashlib.sha256(target.key()).digest()


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self._today = database, int(time.time() // 86_400)
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS done (target BLOB PRIMARY KEY, day INTEGER, record TEXT);"
            "CREATE INDEX IF NOT EXISTS by_day ON done (day);"
        )
        database.execute("DELETE FROM done WHERE day < ?", (self._today - _DAYS,))

    def get(self, target: Location) -> Record | None:
        row = self._database.execute(
            "SELECT record FROM done WHERE target = ?", (_key(target),)
        ).fetchone()
        return json.loads(row[0]) if row else None

    def put(self, target: Location, record: Record) -> None:
        nameless = {key: value for key, value in record.items() if key not in ("file", "output")}
        row = _key(target), self._today, json.dumps(nameless)
        self._database.execute("INSERT OR REPLACE INTO done VALUES (?, ?, ?)", row)

    def close(self) -> None:
        self._database.close()


def _connected(path: Path | str) -> Journal:
    return Journal(sqlite3.connect(path, timeout=60, isolation_level=None))


@contextmanager
def opened(*, is_needed: bool) -> Iterator[Journal]:
    """If it is not needed and cannot be opened, a temporary one takes its place."""
    path = user_cache_path("unsee", appauthor=False) / "resume" / "journal.sqlite"
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        journal = _connected(path)
    except (OSError, sqlite3.Error) as error:
        if is_needed:
            raise UnseeError(
                f"--resume cannot use its records in {path} ({error}); delete that file, or give"
                " --manifest, which serves as well"
            ) from None
        journal = _connected("")
    with closing(journal):
        yield journal
