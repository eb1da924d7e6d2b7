"""Other people's tools as subjects: a command to run, or the outputs that one left earlier."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from unsee.audit.subjects.subjects import Given, Release, Subject
from unsee.batch import inputs
from unsee.core.errors import UnseeError
from unsee.core.threads import mapped
from unsee.data.contents import opened
from unsee.data.rows import composed
from unsee.data.store import room
from unsee.io.pictures import conversion, formats

_TAIL = 600  # bytes of a failed command's output that are shown


def _release(path: Path) -> Release:
    file, picture = opened(path)
    return Release(picture.frames[0].canvas.rgb(), file)


def _key(name: str) -> tuple[str, ...]:
    """A tool may change a picture's format, and `unsee hide` adds to names."""
    parts = PurePosixPath(composed(name)).with_suffix("").parts
    return tuple(part.removesuffix(".unsee") for part in parts if part not in ("..", "/"))


class _Folder:
    def __init__(self, folder: Path) -> None:
        self._ending: dict[str, list[tuple[tuple[str, ...], str]]] = {}
        for job in inputs.for_scan([str(folder.absolute())]):
            if formats.is_named_as_picture(job.source.as_path):
                key = _key(Path(job.name).relative_to(folder.absolute()).as_posix())
                self._ending.setdefault(key[-1], []).append((key, job.name))

    def matches(self, name: str) -> list[Path]:
        """The files whose path ends most like this name, without contradicting it."""
        key, ranked = _key(name), {}
        for other, path in self._ending.get(key[-1], []):
            shared = min(len(key), len(other))
            if key[-shared:] == other[-shared:]:
                ranked[Path(path)] = shared, path.endswith(PurePosixPath(name).suffix)
        return [path for path, rank in ranked.items() if rank == max(ranked.values())]


def outputs(folder: str | os.PathLike[str]) -> Subject:
    """Outputs made earlier, under the names that the pictures have in the table.

    For two folders, `folder` holds two with the same names. Extensions may differ.
    """
    root = Path(folder)
    if not root.is_dir():
        raise UnseeError(f"the folder of outputs {root} does not exist, or is no folder")

    def paths(givens: Iterable[Given]) -> Iterator[Path]:
        listing = _Folder(root)
        owners: dict[str, str] = {}
        for given in givens:
            if len(found := listing.matches(given.name)) != 1:
                count = "several outputs" if found else "no output"
                raise UnseeError(f"{root} has {count} for {given.name}; it needs one of that name")
            if (owner := owners.setdefault(str(found[0]), given.name)) != given.name:
                raise UnseeError(
                    f"{found[0]} could be the output of {owner} or of {given.name}; keep the"
                    " outputs in folders named as those are"
                )
            yield found[0]

    warning = "The outputs were made earlier, so the tool may have seen labels in file names."
    return Subject(
        f"the outputs in {root}", lambda givens: mapped(_release, paths(givens)), False, (warning,)
    )


def _copied(givens: Iterable[Given], folder: Path) -> list[str]:
    """Copies under running numbers, all of one format. Give their true names."""
    names, kinds = [], []
    for number, given in enumerate(givens):
        (folder / str(number)).write_bytes(given.file)
        names.append(given.name)
        kinds.append(formats.identify(given.file))
    common = kinds[0] if len(set(kinds)) == 1 else "PNG"
    for number, kind in enumerate(kinds):
        copy = (folder / str(number)).rename(folder / f"{number:07}{formats.suffix(common)}")
        if kind != common:
            picture = formats.read(copy.read_bytes())
            del picture.frames[1:]
            copy.write_bytes(formats.write(conversion.converted(picture, common)))
        os.utime(copy, (10**9, 10**9))  # or the time would tell which were converted
    return names


def _call(words: list[str]) -> None:
    with tempfile.TemporaryFile() as log:
        try:
            status = subprocess.call(words, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        except OSError as error:
            raise UnseeError(
                f"the command {words[0]} cannot be run: {error.strerror}; give a program that is"
                " on the PATH, or its whole path, and put its interpreter before a script"
            ) from None
        if status:
            log.seek(max(log.seek(0, os.SEEK_END) - _TAIL, 0))
            said = " ".join(log.read().decode(errors="replace").split()) or "nothing"
            raise UnseeError(f"the command {words[0]} failed with status {status}; it said: {said}")


def split(template: str) -> list[str]:
    """A command's words. On Windows a backslash parts folders, and escapes nothing."""
    if "{in}" not in template or "{out}" not in template:
        raise UnseeError("the command needs {in} and {out}, which stand for two folders")
    lexer = shlex.shlex(template, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    lexer.escape = "" if os.name == "nt" else "\\"
    try:
        return list(lexer)
    except ValueError as error:
        raise UnseeError(
            f"the command cannot be split into words: {error}; put a word that holds a quote"
            " between quotes of the other kind"
        ) from None


def command(template: str) -> Subject:
    """A program that reads the pictures in the folder {in}, and writes them to the folder {out}.

    The words are split as a shell would split them, but no shell runs. Each output keeps its
    input's name, with any extension.
    """
    return program(split(template), template)


def program(words: list[str], shown: str) -> Subject:
    def release(givens: Iterable[Given]) -> Iterator[Release]:
        with tempfile.TemporaryDirectory() as work:
            source, target = Path(work, "in"), Path(work, "out")
            source.mkdir()
            target.mkdir()
            with room():
                names = _copied(givens, source)
            if not names:
                return
            _call([w.replace("{in}", str(source)).replace("{out}", str(target)) for w in words])
            listing = _Folder(target)
            for number, name in enumerate(names):
                if len(found := listing.matches(f"{number:07}")) != 1:
                    raise UnseeError(
                        f"the command wrote {len(found) or 'no'} outputs for {name}, which it got"
                        f" as {number:07}; it must write one to {{out}} for every picture, under"
                        " the same name"
                    )
                yield _release(found[0])

    return Subject(f"the command {shown}", release)
