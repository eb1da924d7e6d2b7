"""Whatever `hide` covers in a frame that is saved as a still, it covers in the clip."""

from functools import partial
from random import Random

import clips
import cv2
import numpy as np
import pytest
import skimage.data
from pictures import background, code, covered
from places import STORED
from samples import SAMPLES
from writing import written

import unsee
from unsee.detectors.registry import BUILT_IN
from unsee.pipeline.tracking.tracker import Tracker

pytestmark = pytest.mark.slow

COUNT = 8
INKS = [(90, 90, 90), (28, 28, 28), (20, 20, 20), (70, -30, 0)]
"""Against the paper. The second is #3a3a3a on #1e1e1e, and the last differs in hue alone."""


def pasted(scene, secret, rng):
    """The scene with a picture in it, at times a dark one, and a mask of that picture's middle."""
    left, top, (height, width) = rng.randrange(60, 300), rng.randrange(20, 200), secret.shape[:2]
    after, mask = scene.copy(), np.zeros(scene.shape[:2], bool)
    part = after[top : top + height, left : left + width]
    part[:] = (part.mean() + (secret - secret.mean()) * rng.choice([1, 0.4])).clip(0, 255)
    mask[top:, left:][height // 3 : height * 2 // 3, width // 3 : width * 2 // 3] = True
    return scene, after, mask


def a_code(rng, seed):
    ink, side = np.pad(code(), 12, constant_values=255), rng.choice([32, 48, 96])
    ink = cv2.resize(ink, (side, side), interpolation=cv2.INTER_AREA)
    return pasted(background(900, 480, seed), np.dstack([ink] * 3), rng)


def a_face(rng, seed):
    side = rng.choice([48, 56, 72])  # the face is half as wide
    head = cv2.resize(skimage.data.astronaut()[30:210, 135:315], (side, side), None, 0, 0, 3)
    return pasted(background(900, 480, seed), head, rng)


def an_item(rng, seed):
    """It takes the place of other words, so that the contrast there does not grow."""
    size, place, ink = rng.choice([16, 22]), (60, rng.randrange(10, 120)), INKS[seed % len(INKS)]
    layers = [
        written(words, size, canvas=(420, 160), place=place)
        for words in ("nothing is to be seen here", f"ask ⟦user{seed}@example.org⟧")
    ]
    paper = 30 if min(ink) > 0 else 90
    before, after = (
        np.uint8(paper + (np.asarray(items, float) + others)[..., None] / 255 * ink)
        for _, items, others in layers
    )
    return before, after, np.asarray(layers[1][1]) > 128


def a_red_spot(rng, seed):
    """What the stored filter was taught, on a grey of the same brightness."""
    before, left = np.full((160, 420, 3), 76, np.uint8), rng.randrange(60, 300, 2)
    after, mask = before.copy(), np.zeros(before.shape[:2], bool)
    after[60:76, left : left + 16], mask[63:73, left + 3 : left + 13] = (255, 0, 0), True
    return before, after, mask


def a_sample(name, rng, seed):
    """For a kind with no drawing of its own here."""
    picture, secret = SAMPLES[name]()
    after, mask = (
        np.pad(one, [(20, 20), (60, 60), (0, 0)][: one.ndim], "edge") for one in (picture, secret)
    )
    return np.full_like(after, 128), after, mask


SECRETS = {name: partial(a_sample, name) for name in BUILT_IN}
SECRETS |= {"codes": a_code, "faces": a_face, "text": an_item, "pii": an_item}
SEARCHES = {name: ((), {"kinds": name}, SECRETS[name]) for name in BUILT_IN} | {
    "match": ((), {"match": r"user\d@example\.org"}, an_item),
    "taught": ((STORED / "1" / "region.unsee",), {}, a_red_spot),
}


@pytest.mark.parametrize("search", SEARCHES)
def test_a_clip_is_covered_wherever_its_stills_are(search, tmp_path, request, monkeypatch):
    if search == "faces":
        request.getfixturevalue("models")
    # A short clip would be saved by the search of its last frame, which a long one cannot wait for.
    monkeypatch.setattr(Tracker, "finish", lambda *arguments: None)
    files, settings, draw = SEARCHES[search]
    hider, compared = unsee.load(*files, **settings), 0
    for seed in range(4):
        rng = Random(f"{search} {seed}")
        before, after, mask = draw(rng, seed)
        start, pan = rng.randrange(2, 5), rng.choice([0, 0, 2, 4])
        shown = range(start, start + 1 if rng.random() < 0.25 else COUNT)
        views = [np.s_[:, pan * n : pan * n + before.shape[1] - 40] for n in range(COUNT)]
        frames = [(after if n in shown else before)[views[n]] for n in range(COUNT)]
        frames = clips.pictures(clips.write(tmp_path / "in.mp4", frames))
        results = list(hider.stream(frames, key=b"0123456789abcdef" if files else None))
        for number in {shown[0], shown[-1]}:
            wanted = mask[views[number]] & covered(hider.scan(frames[number]), frames[0].shape)
            real = [region for region in results[number].regions if region.kind != "decoy"]
            assert covered(real, wanted.shape, number)[wanted].all(), (seed, number)
            compared += wanted.sum() > 0.9 * mask.sum()
    assert compared >= 4


def test_what_needs_the_whole_frame_is_found_while_its_frames_are_held():
    """A heading far above makes these cells items, and a search of their rows does not see it."""
    cells = ["Wint3r!2024", "Summ3r!2025", "Autumn#77", "Spr1ng?26", "M0nsoon*9"]
    pages = [
        written("\n".join(["Password", *cells[:count], *last]), canvas=(240, 260))
        for count, last in ((4, []), (4, [f"⟦{cells[4]}⟧"]))
    ]
    hider, ink = unsee.load(kinds="pii"), np.asarray(pages[1][1]) > 64
    assert covered(hider.scan(pages[1][0]), ink.shape)[ink].all()
    for length in (5, 70):
        results = list(hider.stream([pages[0][0]] * 2 + [pages[1][0]] * length))
        for number, result in enumerate(results[2:], 2):
            assert covered(result.regions, ink.shape, number)[ink].all()


@pytest.mark.parametrize(
    ("before", "after", "degrees", "settings"),
    [
        ("mail jane.roe@example", "mail ⟦jane.roe@example.org⟧", 90, {"kinds": "pii"}),
        ("mail jane.roe@example", "mail ⟦jane.roe@example.org⟧", 45, {"kinds": "pii"}),
        ("Roe", "⟦Roe⟧\n\n\n\n\n⟦Jane⟧", 0, {"match": "Jane Roe"}),
    ],
)
def test_a_brief_change_that_completes_an_item_in_other_rows_is_covered(
    before, after, degrees, settings
):
    (plain, *_), (full, items, _) = (
        [
            one.rotate(degrees, expand=True, fillcolor="white" if one.mode == "RGB" else 0)
            for one in layers
        ]
        for layers in (written(words, canvas=(360, 260)) for words in (before, after))
    )
    hider, ink = unsee.load(**settings), np.asarray(items) > 64
    assert covered(hider.scan(full), ink.shape)[ink].all()
    results = list(hider.stream([plain, plain, full, full, plain]))
    assert all(covered(results[n].regions, ink.shape, n)[ink].all() for n in (2, 3))
