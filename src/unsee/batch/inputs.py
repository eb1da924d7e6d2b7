"""From the inputs that a person named to the files to work on, and where each result goes."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from glob import glob
from pathlib import Path

from unsee.batch.jobs import Job
from unsee.core.errors import UnseeError, cause
from unsee.io.locations import PIPE, Clipboard, File, Pipe
from unsee.io.pictures import formats

CLIPBOARD = Job(Clipboard(), Clipboard())


def _walk(folder: Path) -> Iterator[Job]:
    try:
        names = sorted(os.listdir(folder))  # noqa: PTH208 (a million paths would fill the memory)
    except OSError as error:
        yield Job(File(folder), problem=f"the folder cannot be read ({cause(error)})")
        return
    for name in names:
        if os.path.isdir(path := folder / name):  # noqa: PTH112 (Path.is_dir can raise)
            link = Job(File(path), skip="it is a link to a folder, and is not followed")
            yield from [link] if path.is_symlink() else _walk(path)
        elif not os.path.isfile(path) and (  # noqa: PTH113
            os.path.exists(path) or not formats.is_named_as_picture(path)  # noqa: PTH110
        ):
            yield Job(File(path), skip="it is not a plain file")
        else:
            yield Job(File(path), in_folder=True)


def _expanded(inputs: Iterable[str]) -> list[str]:
    """With `*` and `?` replaced by the names that they match, which Windows leaves to programs."""

    def matches(name: str) -> list[str]:
        pattern = name.replace("[", "[[]")
        return [] if os.path.lexists(name) else sorted(glob(pattern))  # noqa: PTH207

    return [one for name in inputs for one in matches(name) or [name]]


def _sources(name: str) -> Iterable[Job]:
    if not name:
        raise UnseeError("an input's name is empty")
    if name == PIPE:
        if sys.stdin is None or sys.stdin.isatty():
            raise UnseeError("'-' reads a picture from a pipe, and there is none")
        return [Job(Pipe(0))]
    return _walk(Path(name)) if _is_folder(name) else [Job(File(Path(name)))]


def _is_folder(name: str) -> bool:
    return name != PIPE and os.path.isdir(name)  # noqa: PTH112


def _listed(name: str) -> Iterable[Job]:
    """Programs make such lists, so what is no picture is only named, as in a folder."""
    return _walk(Path(name)) if _is_folder(name) else [Job(File(Path(name)), in_folder=True)]


def for_scan(inputs: Sequence[str], listed: Iterable[str] = ()) -> Iterator[Job]:
    yield from (job for name in _expanded(inputs) for job in _sources(name))
    yield from (job for name in listed for job in _listed(name))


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


def _check_apart(folder: str, target: Path) -> None:
    is_inside = Path(os.path.realpath(target)).is_relative_to(os.path.realpath(folder))
    if is_inside and target.is_dir() and any(target.iterdir()):
        raise UnseeError(
            f"the output folder {target} holds inputs, and an input is never overwritten;"
            f" choose a folder outside {folder}"
        )


def _as_listed(name: str, out: str | None) -> Path | None:
    """Its path goes on under the output folder, so that equal names in two folders stay apart."""
    if out is None or out == PIPE:
        return _target(os.path.join(".", name), out, is_alone=False)  # noqa: PTH118
    path, here = Path(os.path.abspath(name)), Path.cwd()  # noqa: PTH100
    return Path(out) / path.relative_to(here if path.is_relative_to(here) else path.anchor)


def _aimed(name: str, found: Iterable[Job], target: Path | None) -> Iterator[Job]:
    if target is None or not _is_folder(name):
        return (replace(job, target=File(target) if target else Pipe(1)) for job in found)
    _check_apart(name, target)
    return (replace(job, target=File(target / Path(job.name).relative_to(name))) for job in found)


def for_hide(inputs: Sequence[str], listed: Iterable[str] | None, out: str | None) -> Iterator[Job]:
    """Jobs with their targets. `JobList` guards those."""
    names = list({os.path.normpath(n) if n else n: n for n in _expanded(inputs)}.values())
    for name in names:
        target = _target(name, out, len(names) == 1 and listed is None)
        yield from _aimed(name, _sources(name), target)
    if listed is not None and out is not None and (not out or Path(out).is_file()):
        raise UnseeError(f"the output {out!r} is no folder, and a list needs one")
    for name in listed or ():
        yield from _aimed(name, _listed(name), _as_listed(name, out))
