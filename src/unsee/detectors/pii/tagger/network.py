"""The tagger's network and its lexicon, which `recipes/names` rebuilds."""

import re
from functools import cache
from pathlib import Path

import numpy as np

from unsee.core import networks
from unsee.core.arrays import Array
from unsee.detectors.pii.tagger import tokens


@cache
def load() -> tuple[networks.Session, Array, Array, Array]:
    """With the sorted keys of all words and of the common ones, and each word's packed code."""
    folder = Path(__file__).parent
    with np.load(folder / "lexicon.npz") as lexicon:
        known, common = (lexicon[name].cumsum(dtype=np.uint32) for name in ("known", "common"))
        codes = lexicon["codes"]
    return networks.session((folder / "tagger.onnx").read_bytes()), known, common, codes


def chances(found: list[re.Match[str]]) -> Array:
    """N×3: of each class, for each of these tokens of one text."""
    session, known, common, codes = load()
    keys, shapes, characters = tokens.encoded(found)
    packed = codes[tokens.places(known, keys)]
    inputs: dict[str, Array] = {
        "codes": np.hstack([packed >> 4, packed & 15]).astype(np.float32),
        "common": tokens.places(common, keys).astype(np.int64),
        "shapes": shapes,
        "characters": characters,
    }
    return np.asarray(session.run(None, inputs)[0])


def name_chance(text: str) -> float:
    """That a field with this text, and the label "Name", holds a person's."""
    found = list(tokens.TOKEN.finditer(f"Name: {text}"))
    is_word = [token[0].isalnum() for token in found[2:]]
    return float(chances(found)[2:, tokens.NAME][is_word].mean())


def is_common(word: str) -> bool:
    """Among the commonest words of English, German, French or Spanish."""
    return bool(tokens.places(load()[2], np.array([tokens.key(word)]))[0])
