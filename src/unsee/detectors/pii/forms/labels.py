"""Finding a form's labels in a row of text, whatever their spacing and with one slip."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product

from unsee.detectors.pii import spans
from unsee.detectors.pii.forms import vocabulary
from unsee.detectors.pii.spans import Span
from unsee.detectors.pii.tagger.tokens import folded

MAYBE_NAME, OTHER = "maybe a name", "other"
"""What a label announces, if it is none of the kind's own labels."""

_WORD = re.compile(r"[^\W\d_\u2e80-\u9fff]+|[#°\u2e80-\u9fff]|\d+")
_LOOKALIKES = ("in", "mm")  # which have the keys of "LN" and "MRN"
_LONGEST, _FORGIVING = 32, 9  # letters


def key(phrase: str) -> str:
    plain = "".join(map(folded, _WORD.findall(phrase)))
    return plain.replace("rn", "m").replace("l", "i").replace("°", "o")


def shortened(word: str) -> set[str]:
    """Itself, and itself without each letter. Two words one slip apart share one of these."""
    return {word[:place] + word[place + 1 :] for place in range(len(word) + 1)}


@cache
def _things() -> frozenset[str]:
    return frozenset(map(key, vocabulary.NUMBERED))


def is_numbered(text: str) -> bool:
    """Whether it heads a personal number when a colon follows, as "Ticket" does."""
    return not text[0].islower() and key(text) in _things()


@cache
def _tables() -> tuple[dict[str, str], dict[str, str]]:
    """What each label announces: by its key, and by its shortened keys."""
    lists = {
        OTHER: vocabulary.OTHERS,
        MAYBE_NAME: vocabulary.MAYBE_NAMES,
        spans.IDENTIFIER: vocabulary.IDENTIFIERS,
        spans.NAME: vocabulary.NAMES,
        spans.BIRTH: vocabulary.BIRTHS,
        spans.ADDRESS: vocabulary.ADDRESSES,
        spans.SIGNATURE: vocabulary.SIGNATURES,
    }
    exact = {key(phrase): kind for kind, phrases in lists.items() for phrase in phrases}
    things, words, joints = (
        list(map(key, own)) for own in (vocabulary.NUMBERED, vocabulary.NUMBER, vocabulary.OF)
    )
    long = exact | {thing + "nummer": spans.IDENTIFIER for thing in things}
    long |= {thing + "number": spans.IDENTIFIER for thing in things}
    near = {one: kind for k, kind in long.items() if len(k) >= _FORGIVING for one in shortened(k)}
    numbers = [thing + word for thing, word in product(things, words)]
    numbers += map("".join, product(words, joints, things))
    numbers = [number.replace("rn", "m") for number in numbers]
    return dict.fromkeys(numbers, spans.IDENTIFIER) | exact, near


def _matches(words: list[re.Match[str]], keys: list[str], first: int) -> Iterator[tuple[int, Span]]:
    """Each label that starts with this word, with its last word."""
    (exact, near), phrase = _tables(), ""
    for last in range(first, len(words)):
        phrase += keys[last]
        if len(phrase) > _LONGEST or phrase[-1:].isdigit():
            return
        place = words[first].start(), words[last].end()
        text, after = words[0].string[slice(*place)], words[0].string[place[1] :]
        if text.lower() in _LOOKALIKES:
            continue
        if kind := exact.get(phrase.replace("rn", "m")):
            yield last, Span(*place, kind, spans.SHAPED)
        elif after.lstrip().startswith(":") and is_numbered(text):
            yield last, Span(*place, spans.IDENTIFIER, spans.SHAPED)
        elif len(phrase) >= _FORGIVING - 1 and len(keys[first]) > 1 < len(keys[last]):
            for one in sorted(near.keys() & shortened(phrase))[:1]:
                yield last, Span(*place, near[one], spans.POSSIBLE)


def labels(text: str) -> list[Span]:
    """In order, and the longest where several start together. Their `label` is what follows."""
    words = list(_WORD.finditer(text))
    keys, found, first = [key(word[0]) for word in words], [], 0
    while first < len(words):
        last, label = max(_matches(words, keys, first), key=lambda m: m[0], default=(first, None))
        found += [label] if label else []
        first = last + 1
    return found
