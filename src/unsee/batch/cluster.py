"""The same batch on Ray. Only names and outcomes travel: workers read and write the files."""

import logging
import os
import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import cv2

from unsee.batch import local
from unsee.batch.jobs import Job, Outcome, Watch
from unsee.batch.records import Fingerprint, Hashed
from unsee.batch.work import Hiding
from unsee.core import networks
from unsee.core.errors import UnseeError
from unsee.core.threads import all_cores
from unsee.io.locations import File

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


def _unreachable(error: OSError) -> str:
    return (
        f"a Ray worker cannot use {error.filename} ({error.strerror});"
        " every node needs it under that path"
    )


class _Worker:
    def __init__(
        self, work: bytes, settings: Fingerprint, folder: Path, environment: dict[str, str]
    ) -> None:
        """The work comes pickled, since it can load its models only once the rest is in place."""
        cv2.setNumThreads(0)
        os.environ |= environment  # Ray would log a runtime environment, and show it to others
        self._problem = self._on_disk = ""
        try:
            os.chdir(folder)
        except OSError as error:
            self._on_disk = _unreachable(error)
        try:
            hiding: Hiding = pickle.loads(work)
            self._work = Hashed(hiding, settings)
            if hiding.fingerprint() != settings.digest:
                raise UnseeError("its unsee or a kind differs from this machine's")
        except UnseeError as error:
            self._problem = f"a Ray worker cannot start: {error}"
        except OSError as error:
            self._problem = _unreachable(error)

    def ready(self) -> None:
        """Its answer shows that the worker has a node, and has started."""

    def _checked(self, job: Job) -> Job:
        """A job that is all in a store needs no shared disk."""
        is_on_disk = isinstance(job.source, File) or isinstance(job.target, File)
        return replace(job, problem=job.problem or self._on_disk * is_on_disk or self._problem)

    def work(self, jobs: list[Job]) -> list[Outcome]:
        networks.is_crowded.set(True)
        jobs = list(map(self._checked, jobs))
        work = getattr(self, "_work", None)
        return [local.attempt(work, job, Watch()) for job in jobs]  # type: ignore[arg-type]


def _free(job: Job) -> Job:
    try:
        if job.target:
            job.target.check_free(overwrite=False)
    except (UnseeError, OSError) as error:
        return replace(job, problem=job.problem or str(error))
    return job


def _run(jobs: Iterator[Job], total: int, work: Hiding, settings: Fingerprint) -> Iterator[Outcome]:
    import ray

    from unsee.batch.pool import Pool

    resource = "GPU" if work.redactor.settings.device == "cuda" else "CPU"
    if not (size := int(ray.cluster_resources().get(resource, 0))):
        raise UnseeError(f"this Ray has no {resource} to work on; add a node that has one")
    actor: Any = ray.remote(num_cpus=1, num_gpus=int(resource == "GPU"))(_Worker)
    spawn = partial(actor.remote, pickle.dumps(work), settings, Path.cwd(), _model_settings())
    return iter(Pool(spawn, size, jobs, total))


def outcomes(
    jobs: Iterable[Job],
    *,
    total: int,
    work: Hiding,
    settings: Fingerprint,
    address: str | None,
) -> Iterator[Outcome]:
    """In the jobs' order. A worker that dies is replaced, and its files are done again."""
    if not total:
        return
    try:
        _start(address)
        checked = iter(jobs) if work.overwrite or work.resumes else map(_free, jobs)
        # A worker may be repeating the task of one that died, and so meet its output.
        repeatable = replace(work, overwrite=work.overwrite or not work.resumes, resumes=True)
        yield from _run(checked, total, repeatable, settings)
    except UnseeError:
        raise
    except Exception as error:  # Ray's errors share no class
        cause = str(error).strip().rpartition("\n")[2]
        raise UnseeError(f"Ray failed; --resume goes on from here ({cause})") from None
    finally:
        with suppress(ImportError):
            import ray

            ray.shutdown()
