"""A run that keeps records: it skips what they prove to be done, and writes the manifest."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace

from unsee.batch import journal, manifest, records
from unsee.batch.jobs import Job, Outcome
from unsee.io import remote
from unsee.io.locations import Location

Engine = Callable[[Iterable[Job]], Iterable[Outcome]]


def _may_be_there(target: Location) -> bool:
    try:
        return target.is_stored()
    except OSError:  # its store is out of reach
        return True


def recorded(
    engine: Engine,
    jobs: Iterable[Job],
    settings: records.Fingerprint,
    listing: manifest.Listing | None,
    *,
    resume: bool,
) -> Iterator[Outcome]:
    """`listing` is the manifest. The jobs are gone through more than once."""
    with ExitStack() as stack:
        done = stack.enter_context(journal.opened(is_needed=resume and listing is None))

        def informed(job: Job) -> Job:
            earlier = done.get(job.target) if resume and job.target else None
            if earlier and listing and "regions" not in earlier:  # they must be found again
                earlier["settings"] = ""
            return replace(job, earlier=earlier)

        if listing:
            add, earlier = stack.enter_context(manifest.rewritten(listing))
            for record in earlier if resume else ():
                done.put(remote.named(record["output"]), record)
        for outcome in engine(map(informed, jobs)):
            job = outcome.job
            if outcome.failed and job.earlier and job.target and _may_be_there(job.target):
                outcome = replace(
                    outcome, reason=f"{outcome.reason}. An OLDER output is still there"
                )
            record = records.of(outcome, settings.of(outcome.job))
            if listing:
                add(record)
            elif not outcome.is_skipped:
                del record["regions"]
            if outcome.job.target and outcome.hashes[1]:
                done.put(outcome.job.target, record)
            yield outcome
