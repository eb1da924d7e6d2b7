"""Saving a training run as it goes, so that the same command resumes it."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol, TypeVar, cast

import torch

from unsee.core import files
from unsee.core.errors import UnseeError

_LEAST_INTERVAL = 5  # seconds
_WORK_PER_SAVE = 30  # saving takes at most this small a part of the time
_Result = TypeVar("_Result")


class Stateful(Protocol):
    def state_dict(self) -> dict[str, Any]: ...
    def load_state_dict(self, state: dict[str, Any], /) -> object: ...


class Checkpoint:
    """`run` is whatever must be the same for a saved state to be of use.

    Without a path, nothing is saved.
    """

    def __init__(self, path: Path | None, run: dict[str, Any], parts: list[Stateful]) -> None:
        self._path, self._run, self._parts = path, run, parts
        self._due = time.monotonic() + _LEAST_INTERVAL
        if path:  # a kill may have left a large file half written; 0.1 had one name for those
            files.remove_partials([path])
            path.with_name(f"{path.name}.partial").unlink(missing_ok=True)

    def restore(self) -> int:
        """The number of steps that were done."""
        if self._path is None or not self._path.exists():
            return 0
        advice = "delete it to start again, or give another output"
        try:
            saved = torch.load(self._path, "cpu", weights_only=True)
            changed = [key for key, value in self._run.items() if saved["run"].get(key) != value]
            for part, state in () if changed else zip(self._parts, saved["parts"], strict=True):
                part.load_state_dict(state)
            step = int(saved["step"])
        except torch.OutOfMemoryError:
            raise
        except Exception as error:  # PyTorch meets damage with errors of every class
            raise UnseeError(f"the checkpoint {self._path} is damaged; {advice}") from error
        if changed:
            others = ", ".join(changed).replace("_", " ")
            raise UnseeError(f"{self._path} is from a run that differs in: {others}; {advice}")
        return step

    def save(self, step: int) -> None:
        if self._path is None:
            return
        started = time.monotonic()
        states = [part.state_dict() for part in self._parts]
        with (
            files.whole(self._path, overwrite=True, mode=files.PRIVATE) as partial,
            partial.open("wb") as file,
        ):
            torch.save({"run": self._run, "step": step, "parts": states}, file)
        ended = time.monotonic()
        self._due = ended + max(_LEAST_INTERVAL, _WORK_PER_SAVE * (ended - started))

    def save_if_due(self, step: int) -> None:
        if time.monotonic() >= self._due:
            self.save(step)


class StageCache:
    """Results of stages, each saved once it is made. They are tensors and plain values."""

    def __init__(self, path: Path | None, run: dict[str, Any]) -> None:
        self._results: dict[str, Any] = {}
        self._checkpoint = Checkpoint(path, run, [self])
        self._checkpoint.restore()

    def state_dict(self) -> dict[str, Any]:
        return self._results

    def load_state_dict(self, state: dict[str, Any], /) -> None:
        self._results = dict(state)

    def __len__(self) -> int:
        return len(self._results)

    def forget(self, prefix: str) -> None:
        self._results = {n: r for n, r in self._results.items() if not n.startswith(prefix)}
        self._checkpoint.save(len(self._results))

    def kept(self, name: str, make: Callable[[], _Result]) -> _Result:
        if name not in self._results:
            self._results[name] = make()
            self._checkpoint.save(len(self._results))
        return cast(_Result, self._results[name])
