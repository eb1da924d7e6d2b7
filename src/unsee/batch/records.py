"""What became of one input: a line of the manifest, and the proof that it is done."""

import hashlib
import os
from dataclasses import dataclass, replace
from typing import Any

from unsee.batch import local
from unsee.batch.jobs import Job, Outcome, Watch
from unsee.core.errors import UnseeError
from unsee.io import saved_regions
from unsee.io.locations import Location
from unsee.io.pictures import formats
from unsee.io.video import containers

VERSION = 1
DONE = "done"
Record = dict[str, Any]


@dataclass(frozen=True)
class Fingerprint:
    """Of the settings of a run."""

    digest: str
    go_by_name: bool
    """Saved regions do."""

    def of(self, job: Job) -> str:
        if not self.go_by_name:
            return self.digest
        return hashlib.sha256(os.fsencode(self.digest + job.name)).hexdigest()


def of(outcome: Outcome, settings: str) -> Record:
    job, (given, made) = outcome.job, outcome.hashes
    status = "failed" if outcome.failed else DONE if outcome.is_done else "not examined"
    record: Record = {"version": VERSION, "file": job.name, "status": status, "settings": settings}
    output = {
        "output": job.target and job.target.name,
        "input_sha256": given,
        "output_sha256": made,
    }
    if not outcome.is_done:
        hashes = output if outcome.is_copied else {"input_sha256": given}
        return record | {"reason": outcome.reason, **hashes, "regions": []}
    record |= output
    if outcome.size is None:  # it was skipped
        found = ("width", "height", "frames", "regions")
        return record | {
            key: job.earlier[key] for key in found if job.earlier and key in job.earlier
        }
    entry = saved_regions.Entry(
        "", outcome.regions, times=outcome.clip.times if outcome.clip else {}
    )
    shape = {"width": outcome.size[0], "height": outcome.size[1], "frames": outcome.frames}
    return record | shape | {"regions": list(saved_regions.rows(entry))}


def _is_damaged(output: Location) -> bool:
    with output.open() as file:
        if container := containers.identify(head := file.read(formats.HEAD)):
            return containers.first_break(file, container) is not None
        if formats.is_pdf(head):
            from unsee.io.pdf import document

            return document.is_damaged(file)
        try:
            formats.identify(head)
            formats.read(head + file.read())
        except UnseeError:
            return True
    return False


@dataclass(frozen=True)
class Hashed:
    """Work that notes the hashes of its input and output, and skips what a record proves done."""

    work: local.Work
    settings: Fingerprint

    def _attempt(self, job: Job, watch: Watch, target: Location) -> Outcome:
        given = job.source.sha256()
        if job.earlier and target.is_stored():
            there, earlier = target.sha256(), job.earlier
            is_current = earlier["status"] == DONE and earlier["input_sha256"] == given
            is_current &= earlier["settings"] == self.settings.of(job)
            if there == earlier["output_sha256"] and is_current:
                return Outcome(job, hashes=(given, there), is_skipped=True)
            # Anything else may be a person's own work, such as an output that they touched up.
            is_ours = there in (earlier["output_sha256"], given)
            job = replace(
                job, may_replace=is_ours or (earlier["status"] == DONE and _is_damaged(target))
            )
        outcome = local.attempt(self.work, job, watch)
        has_output = outcome.is_done or outcome.is_copied
        return replace(outcome, hashes=(given, target.sha256() if has_output else None))

    def __call__(self, job: Job, watch: Watch) -> Outcome:
        if job.target and job.source.is_stored():
            held = replace(job, source=job.source.held(), target=(target := job.target.held()))
            return replace(self._attempt(held, watch, target), job=job)
        return self.work(job, watch)
