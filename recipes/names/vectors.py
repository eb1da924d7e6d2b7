"""Step 1: gather what the word vectors of four languages say about each word."""

import argparse
import json
from pathlib import Path

import numpy as np
import spacy

from unsee.core.arrays import Array
from unsee.detectors.pii.tagger import tokens

MODELS = {
    "en": ("en_core_web_lg", 685_000, 128),
    "de": ("de_core_news_lg", 330_000, 96),
    "fr": ("fr_core_news_md", 150_000, 48),
    "es": ("es_core_news_md", 150_000, 48),
}
"""Each with how many of its commonest spellings are taken, and of their principal components."""
_COMMON = {"en": 14_000, "de": 6_000, "fr": 5_000, "es": 5_000}


def _spellings(model: str, count: int, width: int) -> tuple[list[str], Array]:
    """From the commonest down, with their whitened vectors."""
    vocabulary = spacy.load(model, exclude=spacy.info(model)["components"]).vocab
    pairs = [(vocabulary.strings[key], row) for key, row in vocabulary.vectors.key2row.items()]
    words, rows = zip(*(pair for pair in pairs[:count] if pair[0].isalpha()), strict=True)
    vectors = vocabulary.vectors.data[list(rows)]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6
    vectors -= vectors.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(vectors[::7].T))
    axes = (axes / (variances * variances.mean()) ** 0.25)[:, : -width - 1 : -1]
    return list(words), (vectors @ axes.astype(np.float32)).astype(np.float16)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    work = parser.parse_args().work
    work.mkdir(parents=True, exist_ok=True)
    languages = {language: _spellings(*model) for language, model in MODELS.items()}
    keys = {
        language: np.array([tokens.key(word) for word in words], np.uint32)
        for language, (words, _) in languages.items()
    }
    known, parts, plain = np.unique(np.concatenate(list(keys.values()))), [], {}
    for language, (words, vectors) in languages.items():
        rows = tokens.places(known, keys[language])
        frequency = 1 - np.log(np.arange(len(words)) + 30) / 15
        cases = np.array([0 if w.islower() else 1 if w.istitle() else 2 for w in words])
        frequencies = np.zeros((len(known) + 1, 3), np.float16)
        frequencies[rows[::-1], cases[::-1]] = 6 * frequency[::-1]  # the commonest is written last
        for case in (0, 1):
            order = np.lexsort((frequency, cases == case))
            order = order[(cases[order] == 0) == (case == 0)]
            parts.append(part := np.zeros((len(known) + 1, vectors.shape[1]), np.float16))
            part[rows[order]] = vectors[order]
        parts.append(frequencies)
        is_plain = (cases == 0) & (frequencies[rows, 0] >= frequencies[rows, 1])
        plain[language] = [word for word, ok in zip(words, is_plain, strict=True) if ok][:30_000]
    common = np.unique(np.concatenate([keys[name][:count] for name, count in _COMMON.items()]))
    np.save(work / "vectors.npy", np.hstack(parts))
    np.savez(work / "keys.npz", known=known, common=common)
    (work / "plain.json").write_text(json.dumps(plain))
    print(len(known), "words;", len(common), "common")


if __name__ == "__main__":
    main()
