"""Joining a page's characters into words."""

import math
from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from unsee.core.typeset import Word
from unsee.io.pdf.characters import Character

Letters = list[Character]

_ABOVE, _BELOW = 0.9, 0.27  # of a font's size, from the baseline
_ABUTTING = 0.08  # of a font's size; a space has about 0.25


def _is_alike(one: Character, other: Character) -> bool:
    return (one.run.angle, one.run.is_drawn) == (other.run.angle, other.run.is_drawn)


def _in_order(characters: list[Character | None]) -> Iterator[Letters]:
    """Split at spaces, and wherever the next character is not beside the last."""
    word: Letters = []
    for one in (*characters, None):
        if one and word and _is_alike(one, last := word[-1]):
            size = max(one.run.size, last.run.size)
            gap = max(one.edges[0] - last.edges[1], last.edges[0] - one.edges[1])
            if gap < 0.7 * size and abs(one.baseline - last.baseline) < 0.5 * size:
                word.append(one)
                continue
        if word:  # from left to right, as a text layer has even Arabic and Hebrew
            yield word[::-1] if word[0].edges[0] > word[-1].edges[0] else word
        word = [one] if one else []


def _mended(pieces: list[Letters]) -> Iterator[Letters]:
    """With pieces joined that abut on the page and are apart in the file."""
    starts = sorted((piece[0].advance[0], number) for number, piece in enumerate(pieces))
    following: dict[int, int] = {}
    taken: set[int] = set()
    for _, number in starts:
        last = pieces[number][-1]
        end, slack = last.advance[1], _ABUTTING * last.run.size
        near = slice(*(bisect_left(starts, (end + shift, 0)) for shift in (-slack, slack)))
        for start, other in starts[near]:
            first = pieces[other][0]
            is_level = abs(first.baseline - last.baseline) < slack and _is_alike(first, last)
            is_next = first.run is not last.run and start > pieces[number][0].advance[0]
            is_apart = abs(other - number) > 1 or len(pieces[number]) == len(pieces[other]) == 1
            if is_level and is_next and is_apart and other not in taken:
                following[number] = other
                taken.add(other)
                break
    for number in (number for number in range(len(pieces)) if number not in taken):
        word = list(pieces[number])
        while (number := following.get(number, -1)) >= 0:
            word += pieces[number]
        yield word


def _is_under(one: Character, last: Character) -> bool:
    """Closer than the rows of a table are."""
    size, shift = one.run.size, (sum(one.advance) - sum(last.advance)) / 2
    is_next = 0.7 * size < one.baseline - last.baseline < 1.12 * size
    return is_next and abs(shift) < 0.45 * size and _is_alike(one, last)


def _stacked(words: list[Letters]) -> Iterator[Letters]:
    """Vertical writing has each character under the last."""
    column: Letters = []
    for word in (*words, []):
        if column and not (len(word) == 1 and _is_under(word[0], column[-1])):
            yield column
            column = []
        if len(word) == 1:
            column += word
        elif word:
            yield word


def joined(characters: list[Character | None]) -> list[Letters]:
    """None stands for a space."""
    return list(_stacked(list(_mended(list(_in_order(characters))))))


def word(letters: Letters) -> Word:
    text, run = "".join(one.text for one in letters), letters[0].run
    if len(letters) > 1 and _is_under(letters[1], letters[0]):
        left, right = min(one.edges[0] for one in letters), max(one.edges[1] for one in letters)
        middle, half = -(left + right) / 2, max(right - left, run.size) * 0.6
        edges, angle = np.array([one.levels for one in letters]), run.angle + math.pi / 2
        return Word(text, angle, edges, middle - half, middle + half, run.font, is_stacked=True)
    top = min(min(one.baseline - _ABOVE * one.run.size, one.levels[0]) for one in letters)
    bottom = max(max(one.baseline + _BELOW * one.run.size, one.levels[1]) for one in letters)
    return Word(text, run.angle, np.array([one.edges for one in letters]), top, bottom, run.font)
