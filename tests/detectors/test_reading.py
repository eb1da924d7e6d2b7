"""The skimmer reads clear words, and leaves the rest to the reader."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import ImageOps
from writing import written

from unsee.detectors.ocr import reader, rereading
from unsee.detectors.ocr.page import Page

PROSE = "We walked along the harbour wall and talked about the weather"


def page(picture):
    return Page(np.asarray(picture), picture.size[::-1])


@pytest.fixture
def closely(monkeypatch):
    """What the reader was given to read."""
    texts, original = [], reader.closely_read

    def recorded(rgb, box):
        texts.append((line := original(rgb, box)).text)
        return line

    monkeypatch.setattr(reader, "closely_read", recorded)
    return texts


@pytest.mark.parametrize("is_dark", [False, True])
def test_clear_words_are_only_skimmed(closely, is_dark):
    picture = written(PROSE)[0]
    [line] = page(ImageOps.invert(picture) if is_dark else picture).lines
    assert line.text.split() == PROSE.split()
    assert len("".join(closely)) < len(PROSE) / 3


def test_a_long_number_is_read_closely_and_keeps_its_place(closely):
    picture, secret, _ = written(f"{PROSE} ⟦4539148803436467⟧ before we went home")
    [line] = page(picture).lines
    assert line.text.split() == f"{PROSE} 4539148803436467 before we went home".split()
    assert any(
        "weather 4539148803436467 before" in text and "harbour" not in text for text in closely
    )
    start = line.text.index("4539")
    bar, (left, _, right, _) = line.outline(start, start + 16)[:, 0], secret.getbbox()
    assert left - 10 < bar.min() <= left and right <= bar.max() < right + 10


def test_words_that_the_skimmer_passed_over_are_read():
    own = page(written(PROSE)[0])
    line = reader.skimmed(own.rgb, own.detection.lines[0])
    start = line.text.index("harbour")
    text = line.text[:start] + line.text[start + 8 :]
    centres, chances = (
        np.delete(line.centres, range(start, start + 8)),
        np.ones(len("".join(text.split()))),
    )
    short = replace(line, text=text, variant=text, centres=centres, chances=chances)
    assert "harbour" not in short.text and "harbour" in rereading.checked(own.rgb, short).text
