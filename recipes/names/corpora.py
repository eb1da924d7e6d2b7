"""Step 2: bring the real text into one form, and have spaCy label what has no labels."""

import argparse
import json
import re
import struct
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from random import Random

import spacy

from recipes.names import conll
from recipes.names.conll import Sentence
from recipes.names.vectors import MODELS

_TITLE = re.compile(r"(?i)(?:mrs?|ms|dr|herrn?|frau|madame|monsieur|mademoiselle|mme|m)\.? ")
_STREET = re.compile(
    r"(?i)\b(?:street|st|avenue|ave|road|rd|blvd|drive|suite|box|rue|calle|rua|avenida)\b"
    r"|(?:stra(?:ß|ss)e|straat|vej|gade)\b|\b\d{5}\b"
)
_CREDIT = re.compile(r"(?i)author|copyright|\bby\b|@|thanks|written|translat|\(c\)|©")
_MEDDOCAN = {"NOMBRE": "PER", "CALLE": "ADR", "TERRITORIO": "?", "PAIS": "?", "HOSPITAL": "?"}


def _checked(sentence: Sentence) -> Sentence:
    """These corpora label no addresses and only some handles, and they differ on titles."""
    has_street = any(_STREET.search(text) for text, _ in sentence)
    pieces: Sentence = []
    for number, (text, kind) in enumerate(sentence):
        is_handle = "@" in text or (number > 0 and sentence[number - 1][0].endswith("@"))
        is_address = has_street and kind != "PER" and (kind != "O" or re.search(r"\d", text))
        if kind == "PER" and (title := _TITLE.match(text)):
            pieces += [(title[0], "O"), (text[title.end() :], kind)]
        elif is_address or (is_handle and kind != "O"):
            pieces.append((text, "?"))
        else:
            pieces.append((text, kind))
    return pieces


def _reviewed(language: str, sentences: list[Sentence], has_labels: bool) -> Iterator[Sentence]:
    """With spaCy's labels, or with a doubt where it sees a person and the corpus sees nothing.

    A piece of type PROPN is a proper noun of unknown type, and one of ANY may be anything.
    """
    model = spacy.load(MODELS[language][0], enable=["ner"])
    texts = ([word for word, _ in sentence] for sentence in sentences)
    docs = model.pipe(spacy.tokens.Doc(model.vocab, words) for words in texts)
    for sentence, doc in zip(sentences, docs, strict=True):
        labelled = []
        for (word, kind), token in zip(sentence, doc, strict=True):
            seen = {"PERSON": "PER", "MISC": "?", "": "O"}.get(token.ent_type_, token.ent_type_)
            if has_labels or kind == "O":
                kind = "?" if seen == "PER" and kind == "O" else kind
            elif kind == "PROPN":
                kind = "?" if seen == "O" else seen
            else:
                is_doubtful = token.i == 0 or word.islower()
                kind = "?" if seen != "O" and is_doubtful else seen
            labelled.append((word, kind))
        yield conll.joined(labelled)


def _german(path: Path) -> Iterator[Sentence]:
    for line in path.read_text("utf-8").splitlines():
        sentence, parts = [], 0
        for word, _, tag in (one.rpartition("##") for one in line.split()):
            if word and not parts:
                sentence.append((word, "PROPN" if tag == "PROPN" else "O"))
            parts = 2 if tag == "_" else max(parts - 1, 0)  # "im" is followed by "in" and "dem"
        yield sentence


def _french(folder: Path) -> Iterator[Sentence]:
    for name, count in (("debats-assemblee-nationale", 9000), ("libretheatre", 7000)):
        paths = sorted((folder / name).glob("*.txt"))
        lines = sorted({line for path in paths for line in path.read_text("utf-8").splitlines()})
        for line in Random(0).sample(lines, count):
            yield [(word, "ANY") for word in re.findall(r"\w+['’]|[\w-]+|\S", line)] or [(".", "O")]


def _clinical(folder: Path) -> Iterator[Sentence]:
    for path in sorted(folder.glob("*.txt")):
        kinds = ["O"] * len(text := path.read_text("utf-8"))
        for line in path.with_suffix(".ann").read_text("utf-8").splitlines():
            label, start, end = line.split()[1:4]
            kind = _MEDDOCAN.get(label.split("_")[0], "O")
            kinds[int(start) : int(end)] = [kind] * (int(end) - int(start))
        for found in re.finditer(r"[^\n]{1,300}(?:\. |$)", text, re.MULTILINE):
            yield conll.runs(list(zip(found[0], kinds[found.start() :], strict=False)))


def _messages(language: str) -> Iterator[str]:
    """Of the programs on this computer, from their gettext catalogues. "en" is the originals."""
    folder = Path("/usr/share/locale", "de" if language == "en" else language, "LC_MESSAGES")
    for data in (path.read_bytes() for path in sorted(folder.glob("*.mo"))):
        count, originals, translations = struct.unpack_from("<3I", data, 8)
        for number in range(1, count):
            table = originals if language == "en" else translations
            length, start = struct.unpack_from("<2I", data, table + 8 * number)
            text = data[start : start + length].decode(errors="replace").split("\0")[0]
            yield re.sub(r"%[\d$.l-]*[a-z]|_(?=\w)", "", text)


def _code() -> Iterator[str]:
    for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")):
        yield from path.read_text("utf-8").splitlines()[40:]
    yield from Path("/var/log/dpkg.log").read_text().splitlines()


def _nameless(lines: Iterator[str], count: int) -> list[Sentence]:
    plain = {" ".join(line.split()) for line in lines if not _CREDIT.search(line)}
    usable = sorted(line for line in plain if 3 < len(line) < 160)
    return [[(line, "O")] for line in Random(0).sample(usable, min(count, len(usable)))]


def gathered(data: Path) -> dict[str, list[Sentence]]:
    def read(pattern: str, *columns: int) -> list[Sentence]:
        texts = (path.read_text("utf-8") for path in sorted(data.glob(pattern)))
        return [one for text in texts for one in conll.words(text, *columns)]

    social = read("emerging_entities_17/wnut17train.conll") + read("broad_*/[abeg].conll")
    german = _german(data / "linspector/extrinsic/data/ud_pos/de/de_gsd-ud-train.conllu.pos")
    french = _french(data / "commonvoice-fr/CommonVoice-Data/data")
    corpora = {
        "web": _reviewed("en", read("UNER_English-EWT/*-train.iob2", 1, 2), True),
        "social": map(conll.joined, social),
        "german": _reviewed("de", list(german), False),
        "french": _reviewed("fr", list(french), False),
        "european": map(conll.joined, read("UNER_[PD]*/*-train.iob2", 1, 2)),
        "wikipedia": map(conll.joined, read("wikineural/data/wikiann/*/train.conllu", 1, 2)),
    }
    languages = "en en de fr es es it nl pt pl sv zh_CN ja".split()
    return {name: list(map(_checked, own)) for name, own in corpora.items()} | {
        "clinical": list(_clinical(data / "SPACCC_MEDDOCAN/corpus/train/brat")),
        "messages": [one for name in languages for one in _nameless(_messages(name), 8000)],
        "code": _nameless(_code(), 30_000),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    corpora = gathered(args.data)
    (args.work / "corpora.json").write_text(json.dumps(corpora))
    print({name: len(sentences) for name, sentences in corpora.items()})


if __name__ == "__main__":
    main()
