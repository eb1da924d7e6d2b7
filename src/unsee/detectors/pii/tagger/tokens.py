"""Text as the tagger's network takes it. Its recipe encodes the training text with this too."""

import re
import unicodedata
import zlib

import numpy as np

from unsee.core.arrays import Array

OTHER, NAME, ADDRESS = range(3)
"""The network's classes."""

CHARACTERS, ALPHABET, SHAPES = 14, 2048, 36
"""How many of a token's characters the network sees, and how many codes and shapes there are."""

_IDEOGRAPHS = "\u2e80-\u9fff"
TOKEN = re.compile(rf"[^\W_{_IDEOGRAPHS}]+|\n|\S")
"""A word or number, a line break, or one sign or ideograph."""
_LOOKALIKES = str.maketrans("łøıđðþ’‘`“”", "loiddp'''\"\"")


def folded(word: str) -> str:
    """Without case or accents, which capitals and the reader both lose."""
    if word.isascii():
        return word.lower().replace("`", "'")
    parts = unicodedata.normalize("NFKD", word.casefold().translate(_LOOKALIKES))
    return "".join(part for part in parts if not unicodedata.combining(part)) or word


def key(word: str) -> int:
    """By which the lexicon knows a word."""
    return zlib.crc32(folded(word).encode())


def _shape(word: str) -> int:
    if word.isdigit():
        return 6 + min(len(word), 11)
    if not word.isalnum():
        return 0
    if not word.isalpha():
        return 1 + word.isupper()
    return 3 if word.islower() else 4 if word.istitle() else 5 if word.isupper() else 6


def _code(character: str) -> int:
    point = ord("0" if character in "123456789" else character)
    return point if point < 128 else 128 + point % (ALPHABET - 128)


def _encoded(word: str) -> tuple[int, ...]:
    plain, half = folded(word), CHARACTERS // 2
    ends = plain if len(plain) <= CHARACTERS else plain[:half] + plain[-half:]
    return key(word), _shape(word), *map(_code, ends), *[0] * (CHARACTERS - len(ends))


def encoded(tokens: list[re.Match[str]]) -> tuple[Array, Array, Array]:
    """Each token's key, its shape with whether it touches the one before, and its characters."""
    table = np.array([_encoded(token[0]) for token in tokens], np.int64)
    starts, ends = np.array([token.span() for token in tokens]).T
    table[1:, 1] += SHAPES // 2 * (starts[1:] == ends[:-1])
    return table[:, 0], table[:, 1], table[:, 2:]


def places(known: Array, keys: Array) -> Array:
    """Of each key among sorted ones, counted from 1. It is 0 for one that is not there."""
    found = np.searchsorted(known, keys.astype(known.dtype)).clip(max=len(known) - 1)
    return np.where(known[found] == keys, found + 1, 0)
