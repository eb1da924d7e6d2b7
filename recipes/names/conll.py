"""Labelled sentences in the column files that named entity corpora come in."""

import re
from collections.abc import Iterator
from itertools import groupby

Sentence = list[tuple[str, str]]
"""Pieces of text, each with its type: PER, LOC, ORG, ADR, O, or ? where that is not known."""

_TYPES = {"PER": "PER", "person": "PER", "LOC": "LOC", "location": "LOC", "O": "O"}
_CLOSING = re.compile(r"[.,;:!?)%]+|n't|'(?:s|m|re|ve|ll|d)|-", re.IGNORECASE)


def words(text: str, word: int = 0, tag: int = -1) -> Iterator[Sentence]:
    """A piece for each word. `word` and `tag` are the columns. Other entities count as ORG."""
    for block in re.split(r"\n\s*\n", text):
        lines = [line for line in block.splitlines() if not (word and line.startswith("#"))]
        cells = [row for line in lines if len(row := line.split()) > max(word, tag, 1)]
        if cells:
            yield [(row[word], _TYPES.get(row[tag].split("-")[-1], "ORG")) for row in cells]


def joined(sentence: Sentence) -> Sentence:
    """As it would be written, with a piece for each entity."""
    pieces: Sentence = []
    for number, (word, kind) in enumerate(sentence):
        if number and not _CLOSING.fullmatch(word) and sentence[number - 1][0] not in "(@#$-":
            pieces.append((" ", kind if kind == sentence[number - 1][1] else "O"))
        pieces.append((word, kind))
    return runs(pieces)


def runs(pieces: Sentence) -> Sentence:
    return [("".join(p[0] for p in run), kind) for kind, run in groupby(pieces, lambda p: p[1])]
