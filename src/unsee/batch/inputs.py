"""From the inputs that a person named to the files to work on, and where each result goes."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from glob import glob
from pathlib import Path, PurePosixPath

from unsee.batch.jobs import Job
from unsee.core.errors import UnseeError, cause
from unsee.io import remote
from unsee.io.locations import PIPE, Clipboard, File, Pipe
from unsee.io.pictures import formats
from unsee.io.remote import Remote

CLIPBOARD = Job(Clipboard(), Clipboard())
_Stored = File | Remote


def _unread(folder: _Stored, error: OSError) -> Job:
    return Job(folder, problem=f"the folder cannot be read ({cause(error)})")


def _on_disk(folder: Path) -> Iterator[Job]:
    try:
        names = sorted(os.listdir(folder))  # noqa: PTH208 (a million paths would fill the memory)
    except OSError as error:
        yield _unread(File(folder), error)
        return
    for name in names:
        if os.path.isdir(path := folder / name):  # noqa: PTH112 (Path.is_dir can raise)
            link = Job(File(path), skip="it is a link to a folder, and is not followed")
            yield from [link] if path.is_symlink() else _on_disk(path)
        elif not os.path.isfile(path) and (  # noqa: PTH113
            os.path.exists(path) or not formats.is_named_as_picture(path)  # noqa: PTH110
        ):
            yield Job(File(path), skip="it is not a plain file")
        else:
            yield Job(File(path), in_folder=True)


def _in_store(folder: Remote) -> Iterator[Job]:
    try:
        entries = sorted(folder.entries().items())
    except OSError as error:
        yield _unread(folder, error)
        return
    for name, size in entries:
        if name in ("", ".", "..") or Path(name).name != name:  # a key may be any text
            yield Job(folder / name, problem="its name would lead out of its folder")
        elif size is None:
            yield from _in_store(folder / name)
        else:
            yield Job(replace(folder / name, size=size), in_folder=True)


def _walk(folder: _Stored) -> Iterator[Job]:
    return _on_disk(folder.path) if isinstance(folder, File) else _in_store(folder)


def _expanded(inputs: Iterable[str]) -> list[str]:
    """With `*` and `?` replaced by the names that they match, which Windows leaves to programs."""

    def matches(name: str) -> list[str]:
        pattern = name.replace("[", "[[]")
        return [] if os.path.lexists(name) else sorted(glob(pattern))  # noqa: PTH207

    return [one for name in inputs for one in matches(name) or [name]]


def _is_folder(name: str) -> bool:
    return name not in ("", PIPE) and remote.named(name).is_folder()


def _sources(name: str) -> Iterable[Job]:
    if not name:
        raise UnseeError("an input's name is empty")
    if name == PIPE:
        if sys.stdin is None or sys.stdin.isatty():
            raise UnseeError("'-' reads a picture from a pipe, and there is none")
        return [Job(Pipe(0))]
    return _walk(remote.named(name)) if _is_folder(name) else [Job(remote.named(name))]


def _is_listed_folder(name: str) -> bool:
    """A store is not asked about each of a million pictures."""
    is_plain = remote.is_address(name) and formats.is_named_as_picture(PurePosixPath(name))
    return not is_plain and _is_folder(name)


def _listed(name: str) -> Iterable[Job]:
    """Programs make such lists, so what is no picture is only named, as in a folder."""
    source = remote.named(name)
    return _walk(source) if _is_listed_folder(name) else [Job(source, in_folder=True)]


def for_scan(inputs: Sequence[str], listed: Iterable[str] = ()) -> Iterator[Job]:
    yield from (job for name in _expanded(inputs) for job in _sources(name))
    yield from (job for name in listed for job in _listed(name))


def _path(place: _Stored) -> Path:
    """`.` and `..` have no name until they are resolved. An address loses its scheme."""
    if isinstance(place, Remote):
        return Path(place.address.rpartition("://")[2].lstrip("/"))
    return place.path.resolve() if place.path.name in ("", "..") else place.path


def _beside(name: str, is_folder: bool) -> _Stored:
    path = _path(source := remote.named(name))
    own = f"{path.name}.unsee" if is_folder else f"{path.stem}.unsee{path.suffix}"
    if isinstance(source, File):
        return File(path.parent / own)
    if len(path.parts) < 2:
        raise UnseeError(f"{name} is a whole bucket; give -o")
    return Remote(source.address.rstrip("/").removesuffix(path.name) + own)


def _target(name: str, out: str | None, is_alone: bool) -> _Stored | None:
    """Where a named input goes: a file, for a folder a folder, or None for standard output."""
    if out == PIPE or (out is None and name == PIPE):
        if not is_alone or _is_folder(name):
            raise UnseeError("a pipe carries one picture; for more, give -o a folder")
        if sys.stdout.isatty():
            raise UnseeError("a picture would be written to the terminal; give -o or a pipe")
        return None
    if out is None:
        return _beside(name, _is_folder(name))
    if not out:
        raise UnseeError("the output's name is empty")
    path, target = _path(remote.named(name)), remote.named(out)
    if (_is_folder(name) or not is_alone) and target.is_stored():
        raise UnseeError(f"the output {out} is a file, and these inputs need a folder")
    if is_alone and (_is_folder(name) or not (out.endswith(("/", os.sep)) or _is_folder(out))):
        if formats.is_named_as_unsupported(Path(out)) and Path(out).suffix != path.suffix:
            raise UnseeError(f"unsee does not write {Path(out).suffix} files")
        return target
    if name == PIPE:
        raise UnseeError("a picture from a pipe has no name; give it alone, with -o a file's name")
    return target / path.name


def _check_apart(folder: _Stored, target: _Stored) -> None:
    outer, inner = (
        PurePosixPath(os.fsdecode(one.key()).replace(os.sep, "/")) for one in (folder, target)
    )
    if inner.is_relative_to(outer) and target.is_folder() and next(_walk(target), None):
        raise UnseeError(
            f"the output folder {target} holds inputs, and an input is never overwritten;"
            f" choose a folder outside {folder}"
        )


def _as_listed(name: str, out: str | None) -> _Stored | None:
    """Its path goes on under the output folder, so that equal names in two folders stay apart."""
    if out is None:
        return _beside(name, _is_listed_folder(name))
    if out == PIPE:
        return _target(name, out, is_alone=False)
    here, source = Path.cwd(), remote.named(name)
    path = Path(os.path.abspath(source.path if isinstance(source, File) else "/" / _path(source)))  # noqa: PTH100
    is_here = isinstance(source, File) and path.is_relative_to(here)
    return remote.named(out) / path.relative_to(here if is_here else path.anchor).as_posix()


def _aimed(
    name: str, found: Iterable[Job], target: _Stored | None, is_folder: bool
) -> Iterator[Job]:
    if target is None or not is_folder:
        return (replace(job, target=target or Pipe(1)) for job in found)
    _check_apart(folder := remote.named(name), target)
    entries = lru_cache(16)(Remote.entries)

    def own(job: Job) -> _Stored:
        place = target / job.source.as_path.relative_to(folder.as_path).as_posix()
        if isinstance(place, File) or job.problem:
            return place
        parent, _, last = place.address.rpartition("/")
        return replace(place, was_absent=last not in entries(Remote(parent)))

    return (replace(job, target=own(job)) for job in found)


def for_hide(inputs: Sequence[str], listed: Iterable[str] | None, out: str | None) -> Iterator[Job]:
    """Jobs with their targets. `JobList` guards those."""
    names = list({os.path.normpath(n) if n else n: n for n in _expanded(inputs)}.values())
    for name in names:
        target = _target(name, out, len(names) == 1 and listed is None)
        yield from _aimed(name, _sources(name), target, _is_folder(name))
    if listed is not None and out is not None and (not out or remote.named(out).is_stored()):
        raise UnseeError(f"the output {out!r} is no folder, and a list needs one")
    for name in listed or ():
        yield from _aimed(name, _listed(name), _as_listed(name, out), _is_listed_folder(name))
