"""A run that keeps records: it skips what they prove to be done, and writes the manifest."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from unsee.batch import journal, manifest, records
from unsee.batch.jobs import Job, Outcome
from unsee.io.locations import File

Engine = Callable[[Iterable[Job]], Iterable[Outcome]]


def recorded(
    engine: Engine,
    jobs: Iterable[Job],
    settings: records.Fingerprint,
    listing: Path | None,
    *,
    resume: bool,
) -> Iterator[Outcome]:
    """`listing` is the manifest's path. The jobs are gone through more than once."""
    with ExitStack() as stack:
        done = stack.enter_context(journal.opened(is_needed=resume and listing is None))

        def informed(job: Job) -> Job:
            earlier = done.get(job.target) if resume and job.target else None
            if earlier and listing and "regions" not in earlier:  # they must be found again
                earlier["settings"] = ""
            return replace(job, earlier=earlier)

        if listing:
            lines, earlier = stack.enter_context(manifest.rewritten(listing))
            for record in earlier if resume else ():
                done.put(File(Path(record["output"])), record)
        for outcome in engine(map(informed, jobs)):
            job = outcome.job
            if outcome.failed and job.earlier and job.target and job.target.is_stored():
                outcome = replace(
                    outcome, reason=f"{outcome.reason}. An OLDER output is still there"
                )
            record = records.of(outcome, settings.of(outcome.job))
            if listing:
                print(json.dumps(record), file=lines)
            elif not outcome.is_skipped:
                del record["regions"]
            if outcome.job.target and outcome.hashes[1]:
                done.put(outcome.job.target, record)
            yield outcome
