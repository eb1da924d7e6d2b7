"""Names and street addresses in a page's text, which the tagger reads a block at a time."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from unsee.core.arrays import Array
from unsee.detectors.ocr.layout import Row
from unsee.detectors.pii import spans
from unsee.detectors.pii.spans import Span
from unsee.detectors.pii.tagger import network, tokens

# The chances from which a run of words is taken, and from which a word beside it joins it. They
# were chosen on development sets, to miss few names at the price of some other words.
_LIMITS = {tokens.NAME: (0.15, 0.1), tokens.ADDRESS: (0.6, 0.2)}
_LONE_NAME = 0.5  # for a word without a sentence, such as a button's
_SURE = 0.9
_PARAGRAPH = 1.35  # times a block's least spacing
_LABELS = {tokens.NAME: spans.NAME, tokens.ADDRESS: spans.ADDRESS}
_CODE = re.compile(r"(?!.*[^\W\d]{2}).*|(?:[A-Z]*\d){2}[A-Z\d]*")
"""No two letters together, or capitals and several digits."""
_SETTING = re.compile(r"(?m)^[a-z]+(?:[A-Z][a-z]+)+(?=:$)")
"""A key such as "secretKeyRef", with what it holds on the lines below."""
_SIGNS = ".,#&/()-"


def _drop(upper: Row, lower: Row) -> float:
    box = upper.main.box
    return float(box.local(lower.main.box.centre)[1] / max(box.height, lower.main.box.height))


def _blocks(rows: list[Row]) -> Iterator[list[Row]]:
    """Each row with the one that goes on below it: the best aligned, at its left or its middle."""

    def offset(row: Row) -> float:
        assert row.above
        shifts = (row.ends - row.above.ends) @ row.main.box.axes[0]
        return float(min(abs(shifts[0]), abs(shifts.mean())) + _drop(row.above, row))

    lower = sorted((row for row in rows if row.above), key=offset, reverse=True)
    following = {row.above: row for row in lower}
    left, led = set(rows), set(following.values())
    for first in sorted(rows, key=lambda row: row in led):
        block, row = [], first
        while row in left:
            left.remove(row)
            block.append(row)
            row = following.get(row, first)
        yield from [block] * bool(block)


def _joined(block: list[Row]) -> tuple[str, list[int]]:
    """With an empty line where the spacing widens. Also where each row starts."""
    drops = [_drop(*pair) for pair in pairwise(block)]
    text, starts = block[0].text.string, [0]
    for row, drop in zip(block[1:], drops, strict=True):
        text += "\n" * (1 + (drop > min(max(_PARAGRAPH * min(drops), 1.3), 2)))
        starts.append(len(text))
        text += row.text.string
    return text, starts


def _least_for_a_name(words: list[re.Match[str]], run: list[int]) -> float:
    """One word needs more where no sentence backs it, as on a button or among settings."""
    word = words[run[0]]
    if len(run) > 1:
        return 0
    line = word.string[: word.start()].rpartition("\n")[2]
    if word[0].islower() and re.fullmatch(r"[- ]*[a-z_]*name: ?", line):
        return _SURE
    return _LONE_NAME * (len(words) < 3 or len(word[0]) < 3)


def _runs(
    words: list[re.Match[str]], chances: Array, kind: int
) -> Iterator[tuple[int, int, float]]:
    """The start, the end and the least chance of each."""
    taken, joining = _LIMITS[kind]
    for is_in, group in groupby(range(len(words)), lambda n: chances[n] > joining):
        run = list(group)
        text, own = " ".join(words[n][0] for n in run), chances[run]
        if not is_in or own.max() < taken:
            continue
        if kind == tokens.NAME:
            is_real = own.max() >= _least_for_a_name(words, run) and not _CODE.fullmatch(text)
        elif re.fullmatch(r"[a-z]+ \d+", text):  # many things are counted so, such as "step 9"
            is_real = own.min() > _SURE
        else:  # a town alone is none
            is_real = len(text) > 3 and bool(re.search(r"\d", text) or own.max() > _SURE)
        if is_real:
            yield words[run[0]].start(), words[run[-1]].end(), float(own.min())


def _in_row(text: str, start: int, end: int, kind: int) -> tuple[int, int]:
    """With the rest of a word that a sign parts, and with an address's punctuation."""
    start, end = max(start, 0), min(end, len(text))
    if kind == tokens.ADDRESS:
        return len(text[:start].rstrip("#(")), len(text) - len(text[end:].lstrip(_SIGNS))
    before = re.search(r"\b(?:[A-Z]\w*-|[OD]['’]|\w+\u2009(?=[a-z]))\Z", text[:start])
    after = re.match(r"['’]s\b|-[A-Z]\w+|\u2009[a-z]{1,3}\b", text[end:])
    return before.start() if before else start, end + (after.end() if after else 0)


def tagged(found: dict[Row, list[Span]]) -> Iterator[tuple[Row, Span]]:
    """`found` has what is already known to be something else, such as an e-mail address."""
    for block in _blocks(list(found)):
        text, starts = _joined(block)
        is_taken = np.zeros(len(text), bool)
        for row, start in zip(block, starts, strict=True):
            for span in found[row]:
                is_taken[start + span.start : start + span.end] = True
        for key in _SETTING.finditer(text):
            is_taken[slice(*key.span())] = True
        read = list(tokens.TOKEN.finditer(text))
        words = [token for token in read if token[0].isalnum()]
        chances = network.chances(read)[[token[0].isalnum() for token in read]]
        chances[[is_taken[slice(*word.span())].all() for word in words]] = (1, 0, 0)
        other, name, address = chances.T + 1e-6
        # What is in doubt between the two is still one of them.
        chances[:, tokens.NAME] = name / (name + other) * (address < 0.6)
        chances[:, tokens.ADDRESS] *= address > name
        for kind, label in _LABELS.items():
            for first, last, least in _runs(words, chances[:, kind], kind):
                certainty = spans.SHAPED if least > _SURE else spans.POSSIBLE
                for row, start in zip(block, starts, strict=True):
                    if first < start + len(row.text.string) and last > start:
                        place = _in_row(row.text.string, first - start, last - start, kind)
                        yield row, Span(*place, label, certainty)
