"""A label table, as people and spreadsheets save one."""

import codecs
import csv
import io
import os
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from unsee.core import extras
from unsee.core.errors import UnseeError
from unsee.core.words import MEANINGS, plain
from unsee.data.rows import Listing, Row, Side, composed

MOST_BYTES = 2**28
MOST_SECRET_VALUES = 10
MOST_USEFUL_CLASSES = 100
_SEPARATORS = ",;\t|"
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_SIDES = {
    **dict.fromkeys(("train", "training", "fit"), Side.TRAIN),
    "attack": Side.ATTACK,
    **dict.fromkeys(("val", "valid", "validation", "dev"), Side.VALIDATION),
    **dict.fromkeys(("test", "testing"), Side.TEST),
}

_Lines = list[tuple[int, list[str]]]
"""Each row's line in the file, and its cells."""


def _text(path: Path) -> str:
    extras.check_train("reading it", ("charset_normalizer",))
    import charset_normalizer

    if path.suffix.lower() in _WORKBOOKS:
        raise UnseeError("it is a workbook; save its sheet as CSV")
    if path.stat().st_size > MOST_BYTES:
        raise UnseeError(f"it is over the limit of {MOST_BYTES // 2**20} MiB")
    data, encodings = path.read_bytes(), ["utf_8", "utf_16", "cp1252"]
    if b"\0" in data and not data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE)):
        # UTF-16 without a mark. The high bytes of separators and of Latin letters are zero.
        encodings = ["utf_16_be" if data[::2].count(0) > data[1::2].count(0) else "utf_16_le"]
    text = charset_normalizer.from_bytes(data, cp_isolation=encodings).best()
    if text is None:
        raise UnseeError("it is not text; save it as CSV in UTF-8")
    return str(text)


def _from_header(text: str, separator: str) -> _Lines:
    """The header and the rows under it. The header is the first line that has a `file` cell."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    lines: _Lines = []
    for cells in reader:
        cells = [cell.strip() for cell in cells]
        if any(cells) and (lines or (len(cells) > 1 and "file" in map(plain, cells))):
            lines.append((reader.line_num, cells))
    return lines


def _lines(text: str) -> _Lines:
    for separator in _SEPARATORS:
        if lines := _from_header(text, separator):
            return lines
    first = text.lstrip().partition("\n")[0].strip()[:100]
    raise UnseeError(f'no row has a column "file" beside the labels; the first is {first!r}')


class Table:
    """`unit` is the word that goes before a row's number in messages."""

    def __init__(self, header: list[str], rows: _Lines, unit: str = "line") -> None:
        self.header, self.names, self.unit = header, [plain(name) for name in header], unit
        # Tables that were joined repeat their header.
        self.rows = [row for row in rows if row[1] != header]
        for line, cells in self.rows:
            if any(cells[len(header) :]):
                raise UnseeError(f"line {line} has more cells than the header; is a quote missing?")

    def column(self, name: str, *, may_be_empty: bool = False) -> list[str]:
        if (count := self.names.count(plain(name))) != 1:
            names = ", ".join(filter(None, self.header))
            found = f"{count} columns" if count else "no column"
            raise UnseeError(f"it has {found} {name!r}; its columns are: {names}")
        place = self.names.index(plain(name))
        values = ["".join(cells[place : place + 1]) for _, cells in self.rows]
        if not may_be_empty and "" in values:
            line = self.rows[values.index("")][0]
            raise UnseeError(f"{self.unit} {line} has no value for {name!r}")
        return values

    def classes(self, name: str) -> tuple[list[str], list[int]]:
        """A column's different values, and each row's place among them."""
        words = [plain(cell) for cell in self.column(name)]
        distinct = set(words)
        # -1 is "no" beside 1, as in CelebA, but beside 0 it is a third value.
        if distinct <= MEANINGS.keys() and not distinct >= {"0", "-1"}:
            words = [MEANINGS[word] for word in words]
        places = {value: place for place, value in enumerate(sorted(set(words)))}
        if len(places) < 2:
            only = self.column(name)[0]
            raise UnseeError(f"a class is empty: {name!r} is {only!r} in every row")
        return list(places), [places[word] for word in words]

    def sides(self) -> list[Side | None]:
        if "split" not in self.names or not any(self.column("split", may_be_empty=True)):
            return [None] * len(self.rows)
        cells = self.column("split")
        for (line, _), cell in zip(self.rows, cells, strict=True):
            if plain(cell) not in _SIDES:
                known = ", ".join(_SIDES)
                raise UnseeError(
                    f"{self.unit} {line} has the split {cell!r}; the splits are: {known}"
                )
        return [_SIDES[plain(cell)] for cell in cells]


def _some(values: Iterable[str]) -> str:
    return ", ".join(map(repr, list(values)[:6]))


def _file(table: Path, name: str, line: int) -> str:
    for spelling in (name, composed(name), unicodedata.normalize("NFD", name)):
        if os.path.isfile(file := str(table.parent / spelling)):  # noqa: PTH113 (never raises)
            return file
    raise UnseeError(
        f"line {line}: there is no file {table.parent / name}; names count from the table"
    )


def listing(table: Table, secret: str, useful: str | None, group: str | None) -> Listing:
    """Each row's path is as the table has it."""
    if not (count := len(table.rows)):
        raise UnseeError("it has no rows under its header")
    values, labels = table.classes(secret)
    if len(values) > MOST_SECRET_VALUES:
        raise UnseeError(
            f"{secret!r} has {len(values)} values, such as {_some(values)}; the limit is"
            f" {MOST_SECRET_VALUES}, so put them into fewer classes"
        )
    for value, members in Counter(values[label] for label in labels).items():
        if members == 1 and len(values) > 2:
            line = table.rows[labels.index(values.index(value))][0]
            raise UnseeError(
                f"only {table.unit} {line} has {value!r} for {secret!r}; is it mistyped?"
            )
    tasks, answers = ([], [0] * count) if useful is None else table.classes(useful)
    if len(tasks) > MOST_USEFUL_CLASSES:
        raise UnseeError(f"{useful!r} has {len(tasks)} values; the limit is {MOST_USEFUL_CLASSES}")
    groups = [""] * count if group is None else table.column(group, may_be_empty=True)
    names = [name.replace("\\", "/") for name in table.column("file")]
    columns = zip(names, labels, answers, groups, table.sides(), strict=True)
    rows = [
        Row(name, composed(name), label, answer, plain(member), side)
        for name, label, answer, member, side in columns
    ]
    if values == ["0", "1"]:
        return Listing(rows, secret=plain(secret), useful=useful)
    return Listing(rows, tuple(values), knows_private=False, secret=plain(secret), useful=useful)


def read(path: Path, secret: str, useful: str | None, group: str | None) -> Listing:
    try:
        (_, header), *lines = _lines(_text(path))
        listed = listing(table := Table(header, lines), secret, useful, group)
        numbered = zip(listed.rows, table.rows, strict=True)
        rows = [replace(row, path=_file(path, row.path, line)) for row, (line, _) in numbered]
        return replace(listed, rows=rows)
    except OSError as error:
        raise UnseeError(
            f"cannot read the table {path}: {error.strerror}; give a CSV file that you may read"
        ) from None
    except (UnseeError, csv.Error) as error:
        raise UnseeError(f"cannot use the table {path}: {error}") from None
