"""A run's jobs, kept on disk so that memory does not grow with their number."""

import os
import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import replace

from unsee.batch.jobs import Job
from unsee.core.errors import UnseeError
from unsee.io.locations import File, Location
from unsee.io.remote import Remote


class JobList:
    """Repeats are left out. A job that would write over an input or another's output fails."""

    def __init__(
        self,
        jobs: Iterable[Job],
        also_read: Iterable[Location] = (),
        manifest: File | Remote | None = None,
        *,
        once_each: bool = False,
    ) -> None:
        """With `once_each`, a file that is reached in two ways gets one output, not two."""
        self._database = database = sqlite3.connect("")  # a temporary file, once it outgrows 2 MB
        database.executescript(
            "CREATE TABLE jobs (key BLOB UNIQUE, name BLOB, target BLOB, job BLOB);"
            "CREATE INDEX by_target ON jobs (target);"
            "CREATE TABLE read (identity TEXT PRIMARY KEY) WITHOUT ROWID;"
        )
        self._manifest, self._count = manifest and manifest.key(), 0
        self._note_read(one.identity() for one in also_read)
        own = []
        if manifest:
            from unsee.batch.manifest import earlier

            own = [one.identity() for one in (manifest, earlier(manifest))]
        if manifest and self._is_read(manifest):
            raise UnseeError(f"the manifest {manifest} is an input, which is never overwritten")
        for job in jobs:
            if (identity := job.source.identity()) is None or identity not in own:
                self._note_read([identity])
                name, target = os.fsencode(job.name), job.target and job.target.key()
                row = (
                    name + b"\0" + (b"" if once_each else target or b""),
                    name,
                    target,
                    pickle.dumps(job),
                )
                self._count += database.execute(
                    "INSERT OR IGNORE INTO jobs VALUES (?, ?, ?, ?)", row
                ).rowcount

    def _note_read(self, identities: Iterable[str | None]) -> None:
        self._database.executemany("INSERT OR IGNORE INTO read VALUES (?)", zip(identities))

    def _is_read(self, location: Location) -> bool:
        query = "SELECT 1 FROM read WHERE identity = ?"
        return self._database.execute(query, (location.identity(),)).fetchone() is not None

    def _problem(self, job: Job, number: int, place: bytes) -> str:
        if job.target and self._is_read(job.target):
            return f"the output {job.target.name} is an input, and an input is never overwritten"
        if place == self._manifest:
            return f"the manifest also goes to {job.target}"
        query = "SELECT name FROM jobs WHERE target = ? AND rowid < ? ORDER BY rowid LIMIT 1"
        first = self._database.execute(query, (place, number)).fetchone()
        return f"{os.fsdecode(first[0])} also goes to {job.target}" if first else ""

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Job]:
        for number, place, packed in self._database.execute(
            "SELECT rowid, target, job FROM jobs ORDER BY rowid"
        ):
            job: Job = pickle.loads(packed)
            yield (
                replace(job, problem=problem)
                if (problem := self._problem(job, number, place))
                else job
            )

    def unguarded(self) -> Iterator[Job]:
        """For work that writes nothing."""
        rows = self._database.execute("SELECT job FROM jobs ORDER BY rowid")
        return (pickle.loads(packed) for (packed,) in rows)

    def close(self) -> None:
        self._database.close()
