"""The same batch on Ray. Only names and outcomes travel: workers read and write the files."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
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
    # Under `uv run` Ray would copy the working folder, with any originals in it, to every node.
    os.environ["RAY_ENABLE_UV_RUN_RUNTIME_ENV"] = "0"
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")  # it reports each retry as an error
    if address is None or address.startswith(_LOOPBACK):
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    import ray

    if address is None:
        with confined():
            ray.init("local", num_cpus=all_cores(), include_dashboard=False, **quiet)
    else:
        ray.init(address, **quiet)


def _model_settings() -> dict[str, str]:
    """No download uses a token, so none travels."""
    return {
        name: value
        for name, value in os.environ.items()
        if name == "UNSEE_MODELS" or (name.startswith("HF_") and "TOKEN" not in name)
    }


class _Worker:
    def __init__(
        self,
        recipe: Recipe,
        settings: Settings,
        folder: Path,
        environment: dict[str, str],
        overwrite: bool,
    ) -> None:
        cv2.setNumThreads(0)
        os.environ |= environment  # Ray would log a runtime environment, and show it to others
        self._problem = ""
        try:
            os.chdir(folder)
            self._work = Hashed(recipe.work(overwrite=overwrite), settings)
            if recipe.settings() != settings:
                raise UnseeError("its unsee or its copy of a filter differs from this machine's")
        except UnseeError as error:
            self._problem = f"a Ray worker cannot start: {error}"
        except OSError as error:
            self._problem = (
                f"a Ray worker cannot use {error.filename} ({error.strerror});"
                " every node needs it under that path"
            )

    def ready(self) -> None:
        """Its answer shows that the worker has a node, and has started."""

    def work(self, jobs: list[Job]) -> list[Outcome]:
        networks.is_crowded.set(True)
        jobs = [replace(job, problem=job.problem or self._problem) for job in jobs]
        work = getattr(self, "_work", None)
        return [batch.attempt(work, job, batch.Watch()) for job in jobs]  # type: ignore[arg-type]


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

    from unsee.media.datasets.pool import Pool

    resource = "GPU" if recipe.device == "cuda" else "CPU"
    if not (size := int(ray.cluster_resources().get(resource, 0))):
        raise UnseeError(f"this Ray has no {resource} to work on; add a node that has one")
    actor: Any = ray.remote(num_cpus=1, num_gpus=int(resource == "GPU"))(_Worker)
    spawn = partial(actor.remote, recipe, settings, Path.cwd(), _model_settings(), overwrite)
    return iter(Pool(spawn, size, jobs, total))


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
    """In the jobs' order. A worker that dies is replaced, and its files are done again."""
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
