"""The same batch on Ray Data. Only names and outcomes travel: workers read and write the files."""

import logging
import os
import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any
from unittest import mock

import cv2

from unsee.cores import all_cores
from unsee.errors import UnseeError
from unsee.filters import networks
from unsee.media import batch, files
from unsee.media.batch import Outcome
from unsee.media.datasets.recipe import Recipe
from unsee.media.datasets.records import Hashed, Settings
from unsee.media.jobs import Job

_MOST_IN_A_TASK = 100
_LOOPBACK = ("127.", "localhost:", "[::1]:")


@contextmanager
def confined() -> Iterator[None]:
    """For starting Ray on this machine alone. Enter it before anything imports Ray.

    Left to itself, Ray finds its address by routing towards a public one, and listens there. Its
    dashboard process asks three clouds' metadata services, even with usage statistics off.
    """
    os.environ |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
    from ray._private.node import Node

    def without_dashboard(node: Node, **settings: object) -> None:
        node._webui_url = None

    with mock.patch.object(Node, "start_api_server", without_dashboard):
        yield


def _start(address: str | None) -> None:
    quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")  # it reports each retry as an error
    if address is None or address.startswith(_LOOPBACK):
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    import ray

    if address is None:
        with confined():
            ray.init("local", num_cpus=all_cores(), include_dashboard=False, **quiet)
    else:
        ray.init(address, **quiet)


class _Worker:
    def __init__(self, recipe: Recipe, settings: Settings, folder: Path, overwrite: bool) -> None:
        cv2.setNumThreads(0)
        self._problem = ""
        try:
            os.chdir(folder)
            self._work = Hashed(recipe.work(overwrite=overwrite), settings)
            if recipe.settings() != settings:
                raise UnseeError("its unsee or its copy of a filter differs from this machine's")
        except (UnseeError, OSError) as error:
            self._problem = f"a Ray worker cannot start: {error}"

    def __call__(self, rows: dict[str, Any]) -> dict[str, list[str]]:
        networks.is_crowded.set(True)
        jobs = (job for task in rows["item"] for job in _unpacked(task))
        jobs = (replace(job, problem=job.problem or self._problem) for job in jobs)
        work = getattr(self, "_work", None)
        return {"item": [_packed([batch.attempt(work, job, batch.Watch()) for job in jobs])]}  # type: ignore[arg-type]


def _packed(items: list[Any]) -> str:
    """As text, since Ray Data's columns would drop a last zero byte."""
    return pickle.dumps(items).hex()


def _unpacked(text: str) -> list[Any]:
    return list(pickle.loads(bytes.fromhex(text)))


def _free(job: Job) -> Job:
    try:
        if job.target:
            files.check_free(job.target, overwrite=False)
    except UnseeError as error:
        return replace(job, problem=job.problem or str(error))
    return job


def _run(
    jobs: Iterator[Job], total: int, recipe: Recipe, settings: Settings, overwrite: bool
) -> Iterator[Outcome]:
    import ray
    import ray.data

    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    context.execution_options.preserve_order = True
    needs = {"num_cpus": 1, "num_gpus": int(recipe.device == "cuda")}
    workers = min(int(ray.cluster_resources().get("GPU" if needs["num_gpus"] else "CPU", 0)), total)
    if not workers:
        raise UnseeError(f"this Ray has no {'GPU' if needs['num_gpus'] else 'CPU'} to work on")
    size = min(max(total // (8 * workers), 1), _MOST_IN_A_TASK)
    tasks = [_packed(some) for some in iter(lambda: list(islice(jobs, size)), [])]
    results = ray.data.from_items(tasks, override_num_blocks=len(tasks)).map_batches(
        _Worker,
        batch_size=1,
        compute=ray.data.ActorPoolStrategy(min_size=1, initial_size=workers, max_size=workers),
        fn_constructor_args=(recipe, settings, Path.cwd(), overwrite),
        **needs,  # type: ignore[arg-type]
    )
    del tasks
    for row in results.iter_rows():
        yield from _unpacked(row["item"])


def outcomes(
    jobs: Iterable[Job],
    *,
    total: int,
    recipe: Recipe,
    settings: Settings,
    address: str | None,
    overwrite: bool,
    resume: bool,
) -> Iterator[Outcome]:
    """In the jobs' order. A worker that dies is replaced, and its task is done again."""
    if not total:
        return
    try:
        _start(address)
        checked = iter(jobs) if overwrite or resume else map(_free, jobs)
        yield from _run(checked, total, recipe, settings, overwrite or not resume)
    except UnseeError:
        raise
    except Exception as error:  # Ray's errors share no class
        cause = str(error).strip().rpartition("\n")[2]
        raise UnseeError(f"Ray failed; --resume goes on from here ({cause})") from None
    finally:
        with suppress(ImportError):
            import ray

            ray.shutdown()
