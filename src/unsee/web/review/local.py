"""The files that `unsee review` was given. The page fetches them, and sends their results back."""

from collections.abc import Sequence
from io import BytesIO

from fastapi import Response

from unsee.batch.jobs import Job
from unsee.core.errors import UnseeError, cause
from unsee.io.locations import Writing


class LocalFiles:
    def __init__(self, jobs: Sequence[Job] = (), *, overwrite: bool = False) -> None:
        self._jobs, self._overwrite, self._saved = jobs, overwrite, set[int]()

    @property
    def names(self) -> list[dict[str, str]]:
        return [{"path": job.name, "target": str(job.target)} for job in self._jobs]

    def _job(self, number: int) -> Job:
        if not 0 <= number < len(self._jobs):
            raise UnseeError(f"there is no file {number}")
        return self._jobs[number]

    def read(self, number: int, body: bytes) -> Response:
        try:
            with self._job(number).source.open() as file:
                return Response(file.read())
        except OSError as error:
            raise UnseeError(f"it cannot be read ({cause(error)})") from None

    def save(self, number: int, body: bytes) -> Response:
        job = self._job(number)
        assert job.target is not None
        overwrite = self._overwrite or number in self._saved
        terms = Writing(source=job.source, overwrite=overwrite, mirrors_folders=job.in_folder)
        try:
            job.target.write(BytesIO(body), terms)
        except OSError as error:
            raise UnseeError(f"{job.target} cannot be written ({cause(error)})") from None
        self._saved.add(number)
        return Response()
