"""Rows of text as the reader would give them, with no picture."""

import re

import numpy as np
from writing import marked_in

from unsee.detectors.ocr import layout
from unsee.detectors.ocr.boxes import Box
from unsee.detectors.ocr.reader import Line
from unsee.detectors.pii import detector

WIDTH, HEIGHT = 10, 20


def line(text, column, row):
    length = WIDTH * len(text)
    centre = np.array([WIDTH * column + length / 2, 1.5 * HEIGHT * row])
    core = centre + np.array([(-length / 2, -5), (length / 2, 5)])
    centres = WIDTH * (np.arange(len(text)) + 0.5) - length / 2
    box = Box(centre, length, HEIGHT, 0, 1, core, 5)
    return Line(box, text, text, centres, np.ones(len(text)), np.zeros((0, 2)), np.zeros(3))


def laid_out(marked, find):
    """The page with its items marked, and their labels. Two spaces part the reader's lines."""
    texts, places = re.sub("[⟦⟧]", "", marked).split("\n"), {}
    for row, text in enumerate(texts):
        for piece in re.finditer(r"[^ ]+(?: [^ ]+)*", text):
            places[line(piece[0], piece.start(), row)] = row, piece.start()
    items = find(layout.rows(list(places)))
    inside = [[] for _ in texts]
    for row, own in items.items():
        for span in own:
            sources = [source for source in row.text.sources[span.start : span.end] if source]
            first, last = (places[one][1] + index for one, index in (sources[0], sources[-1]))
            inside[places[sources[0][0]][0]].append((first, last + 1))
    page = "\n".join(map(marked_in, texts, inside))
    return page, {label for label, _ in detector.bars(items)}
