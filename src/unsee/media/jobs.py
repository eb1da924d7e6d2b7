"""From the inputs that a person named to the files to work on, and where each result goes."""

import os
import stat
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from unsee.errors import UnseeError
from unsee.media import formats

PIPE = "-"


@dataclass(frozen=True)
class Job:
    source: Path | None
    """None is standard input."""
    target: Path | None = None
    """None is standard output."""
    in_folder: bool = False
    skip: str = ""
    """Why it is only listed."""
    problem: str = ""
    """Why it has failed already."""
    is_clipboard: bool = False
    """That is its source and its target."""

    @property
    def name(self) -> str:
        if self.source is None:
            return "clipboard" if self.is_clipboard else PIPE
        return self.source.as_posix()

    @property
    def destination(self) -> str:
        return str(self.target or ("the clipboard" if self.is_clipboard else "the pipe"))


CLIPBOARD = Job(None, is_clipboard=True)


def _walk(folder: Path) -> Iterator[Job]:
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        yield Job(folder, problem=f"the folder cannot be read ({error.strerror})")
        return
    for entry in entries:
        path = Path(entry.path)
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(path)
        elif os.path.isdir(path):  # noqa: PTH112 (Path.is_dir can raise)
            yield Job(path, skip="it is a link to a folder, and is not followed")
        elif not os.path.isfile(path) and (  # noqa: PTH113
            os.path.exists(path) or not formats.is_named_as_picture(path)  # noqa: PTH110
        ):
            yield Job(path, skip="it is not a plain file")
        else:
            yield Job(path, in_folder=True)


def _sources(name: str) -> list[Job]:
    if not name:
        raise UnseeError("an input's name is empty")
    if name == PIPE:
        if sys.stdin is None or sys.stdin.isatty():
            raise UnseeError("'-' reads a picture from a pipe, and there is none")
        return [Job(None)]
    return list(_walk(Path(name))) if _is_folder(name) else [Job(Path(name))]


def _is_folder(name: str) -> bool:
    return name != PIPE and os.path.isdir(name)  # noqa: PTH112


def for_scan(inputs: Sequence[str]) -> list[Job]:
    return list({job.name: job for name in inputs for job in _sources(name)}.values())


def _named(name: str) -> Path:
    """`.` and `..` have no name to build on until they are resolved."""
    path = Path(name)
    return path.resolve() if path.name in ("", "..") else path


def _target(name: str, out: str | None, is_alone: bool) -> Path | None:
    """Where a named input goes: a file, for a folder a folder, or None for standard output."""
    if out == PIPE or (out is None and name == PIPE):
        if not is_alone or _is_folder(name):
            raise UnseeError("a pipe carries one picture; for more, give -o a folder")
        if sys.stdout.isatty():
            raise UnseeError("a picture would be written to the terminal; give -o or a pipe")
        return None
    path = _named(name)
    if out is None:
        if _is_folder(name):
            return path.parent / f"{path.name}.unsee"
        return path.with_name(f"{path.stem}.unsee{path.suffix}")
    if not out:
        raise UnseeError("the output's name is empty")
    if (_is_folder(name) or not is_alone) and Path(out).is_file():
        raise UnseeError(f"the output {out} is a file, and these inputs need a folder")
    if is_alone and (_is_folder(name) or not (_is_folder(out) or out.endswith(("/", os.sep)))):
        if formats.is_named_as_unsupported(Path(out)) and Path(out).suffix != path.suffix:
            raise UnseeError(f"unsee does not write {Path(out).suffix} files")
        return Path(out)
    if name == PIPE:
        raise UnseeError("a picture from a pipe has no name; give it alone, with -o a file's name")
    return Path(out) / path.name


def _identity(path: Path | int) -> tuple[int, int] | None:
    """The same for every name of one file: links, other letter cases and mounts."""
    try:
        # Resolved first, since `new/../photo.jpg` names nothing until `new` has been made.
        status = os.fstat(path) if isinstance(path, int) else Path(os.path.realpath(path)).stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def for_hide(inputs: Sequence[str], out: str | None, also_read: Sequence[Path] = ()) -> list[Job]:
    """Jobs with their targets. One that would write over an input or another's output fails."""
    names, jobs = list({os.path.normpath(n) if n else n: n for n in inputs}.values()), []
    for name in names:
        target = _target(name, out, len(names) == 1)
        if target is not None and _is_folder(name):
            is_inside = Path(os.path.realpath(target)).is_relative_to(os.path.realpath(name))
            if is_inside and target.is_dir() and any(target.iterdir()):
                raise UnseeError(
                    f"the output folder {target} holds inputs, and an input is never overwritten;"
                    f" choose a folder outside {name}"
                )
            found = [(job, job.source or Path()) for job in _sources(name)]
            jobs += [replace(job, target=target / path.relative_to(name)) for job, path in found]
        else:
            jobs += [replace(job, target=target) for job in _sources(name)]
    return _guarded(jobs, also_read)


def _guarded(jobs: list[Job], also_read: Sequence[Path]) -> list[Job]:
    read = {_identity(job.source or 0) for job in jobs} | {_identity(path) for path in also_read}
    read.discard(None)
    taken: dict[str, Job] = {}
    checked = []
    for job in jobs:
        if (target := job.target) is None:
            if _identity(1) in read and stat.S_ISREG(os.fstat(1).st_mode):
                job = replace(job, problem="the output is the input, which is never overwritten")
        elif _identity(target) in read:
            problem = f"the output {target} is an input, and an input is never overwritten"
            job = replace(job, problem=problem)
        else:
            first = taken.setdefault(os.path.normcase(os.path.realpath(target)), job)
            if first is not job:
                job = replace(job, problem=f"{first.name} also goes to {target}")
        checked.append(job)
    return checked
