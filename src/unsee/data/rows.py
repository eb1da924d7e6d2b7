"""What is known of each picture before it is opened, and the list that two folders give."""

import unicodedata
from dataclasses import dataclass, field, replace
from enum import IntEnum
from pathlib import Path

from unsee.batch import inputs
from unsee.core.errors import UnseeError
from unsee.io.pictures import formats


class Side(IntEnum):
    """A side of the split. Pictures that must stay together go to the latest that has one."""

    TRAIN = 0
    ATTACK = 1
    VALIDATION = 2
    TEST = 3


@dataclass(frozen=True, slots=True)
class Row:
    path: str
    name: str
    """As the table has it, or the folder's name and the path in it."""
    label: int
    """A place among the classes. Of two, 1 is private."""
    useful: int = 0
    group: str = ""
    side: Side | None = None
    file: bytes = field(default=b"", repr=False)
    """Of a picture that is held in memory. Its `path` then only names it in messages."""


@dataclass(frozen=True)
class Listing:
    rows: list[Row]
    classes: tuple[str, ...] = ("public", "private")
    knows_private: bool = True
    """False for values such as "day" and "night", which are then in the order of the alphabet."""
    secret: str | None = None
    useful: str | None = None
    """These two are the columns' names."""
    warnings: list[str] = field(default_factory=list)
    folder: Path | None = None
    """Of a list that was made from one folder."""


def composed(name: str) -> str:
    """macOS may spell é as two characters, where other systems have one."""
    return unicodedata.normalize("NFC", name)


def _pictures(folder: Path, what: str, skipped: list[str]) -> list[Path]:
    if not folder.is_dir():
        raise UnseeError(f"the {what} folder {folder} does not exist, or is no folder")
    found = []
    for job in inputs.for_scan([str(folder.absolute())]):
        path = Path(job.name).relative_to(folder.absolute())
        if job.problem:
            raise UnseeError(f"{folder / path}: {job.problem}")
        if any(part.startswith(".") for part in path.parts):  # thumbnails and attributes
            continue
        if job.skip or not formats.is_named_as_picture(path):
            skipped.append(str(folder / path))
        else:
            found.append(path)
    if not found:
        raise UnseeError(f"the {what} class is empty: there is no picture in {folder}")
    return found


def _listed(folders: list[tuple[int, str, Path]]) -> Listing:
    skipped: list[str] = []
    rows = [
        Row(
            str(folder / path),
            composed((folder.resolve().name / path).as_posix()),
            label,
            group=path.with_suffix("").as_posix(),
        )
        for label, what, folder in folders
        for path in _pictures(folder, what, skipped)
    ]
    left = [
        f"Files that are not pictures were left out: {len(skipped)}, such as {name}."
        for name in skipped[:1]
    ]
    return Listing(rows, warnings=left)


def from_folder(folder: Path, what: str) -> Listing:
    """Pictures of one kind, all with the label 0."""
    return replace(_listed([(0, what, folder)]), folder=folder)


def check_apart(folder: Path, public: Path, what: str) -> None:
    one, other = folder.resolve(), public.resolve()
    if one.is_relative_to(other) or other.is_relative_to(one):
        raise UnseeError(f"the {what} and public folders are the same, or one is inside the other")


def from_folders(private: Path, public: Path) -> Listing:
    """Files of one name in both are kept together, since one is often made from the other."""
    check_apart(private, public, "private")
    return _listed([(1, "private", private), (0, "public", public)])
