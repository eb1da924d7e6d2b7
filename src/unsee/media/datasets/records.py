"""What became of one input: a line of the manifest, and the proof that it is done."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from unsee.media import batch, files, saved_regions
from unsee.media.batch import Outcome, Watch
from unsee.media.jobs import Job

VERSION = 1
DONE = "done"
Record = dict[str, Any]


def of(outcome: Outcome, settings: str) -> Record:
    job, (given, made) = outcome.job, outcome.hashes
    status = "failed" if outcome.failed else DONE if outcome.is_done else "not examined"
    record: Record = {"version": VERSION, "file": job.name, "status": status, "settings": settings}
    if not outcome.is_done:
        return record | {"reason": outcome.reason, "input_sha256": given, "regions": []}
    record |= {
        "output": job.target and job.target.as_posix(),
        "input_sha256": given,
        "output_sha256": made,
    }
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


@dataclass(frozen=True)
class Hashed:
    """Work that notes the hashes of its input and output, and skips what a record proves done."""

    work: batch.Work
    settings: str

    def __call__(self, job: Job, watch: Watch) -> Outcome:
        if not (job.source and job.target and job.source.is_file()):
            return self.work(job, watch)
        given, earlier, is_ours = files.sha256(job.source), job.earlier or {}, False
        with suppress(OSError):
            is_ours = (
                bool(earlier)
                and job.target.is_file()
                and files.sha256(job.target) == earlier["output_sha256"]
            )
        if is_ours and (earlier["settings"], earlier["input_sha256"]) == (self.settings, given):
            return Outcome(job, hashes=(given, earlier["output_sha256"]), is_skipped=True)
        outcome = batch.attempt(self.work, job, watch)
        if outcome.is_done:
            return replace(outcome, hashes=(given, files.sha256(job.target)))
        if is_ours:  # from other content or settings, and it must not pass for this run's
            job.target.unlink()
        return replace(outcome, hashes=(given, None))
