"""A run that keeps records: it skips what they prove to be done, and writes the manifest."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from unsee.media.batch import Outcome
from unsee.media.datasets import journal, manifest, records
from unsee.media.jobs import Job

Engine = Callable[[Iterable[Job]], Iterable[Outcome]]


def recorded(
    engine: Engine, jobs: Iterable[Job], settings: str, listing: Path | None, *, resume: bool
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
            for record in manifest.finished(listing) if resume and listing.exists() else ():
                done.put(Path(record["output"]), record)
            listing.parent.mkdir(parents=True, exist_ok=True)
            lines = stack.enter_context(listing.open("w", 1, "ascii", newline="\n"))
        for outcome in engine(map(informed, jobs)):
            record = records.of(outcome, settings)
            if listing:
                print(json.dumps(record), file=lines)
            elif not outcome.is_skipped:
                del record["regions"]
            if outcome.job.target and outcome.hashes[1]:
                done.put(outcome.job.target, record)
            yield outcome
