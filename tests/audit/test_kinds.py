"""The attacks on words, on faces, on what rides in a file, and at a picture's full size."""

import json
import math
from contextlib import ExitStack

import cv2
import numpy as np
import pytest
import skimage.data
import torch
from brief import attackers_in_full, shows_no_privacy  # noqa: F401
from pictures import background, encoded
from writing import written

import unsee
from unsee import audit
from unsee.audit import unshrunk
from unsee.audit.attacks import crops, faces
from unsee.audit.subjects.subjects import Release
from unsee.nn.classifiers import Split
from unsee.nn.fitting import Effort

WORDS = "harbour pencil window garden silver rabbit monday ticket violet basket candle forest"


@pytest.fixture(scope="module")
def notes():
    rng = np.random.default_rng(0)
    private = [
        written(f"{word} {rng.integers(10**5, 10**6)}", canvas=(192, 48))[0]
        for word in WORDS.split()
    ]
    public = [background(192, 48, seed) for seed in range(12)]
    split = (["train"] * 8 + ["test"] * 4) * 2
    return audit.PictureSet.from_arrays(
        [*private, *public], labels=[1] * 12 + [0] * 12, split=split
    )


@pytest.mark.slow
@shows_no_privacy  # of presence; OCR is no attacker that `briefly` shortens
@pytest.mark.usefixtures("briefly", "models")
def test_words_are_read_through_a_slight_blur_and_not_through_a_bar(notes, monkeypatch):
    monkeypatch.setattr("unsee.audit.attacks.restoration._STEPS", 20)

    def with_a_copy(rgb):
        soft = cv2.GaussianBlur(rgb, (0, 0), 0.8)
        return encoded(soft, "JPEG", comment="taken at home") + encoded(rgb, "JPEG")

    reports = [
        audit.run(notes, subject, average=False, max_accuracy=0.99)
        for subject in (with_a_copy, unsee.load(kinds="text"))
    ]
    blurred, barred = (json.loads(report.to_json()) for report in reports)
    assert blurred["text"]["decoded"]["hits"] == 8 and not blurred["text"]["is_secret"]
    assert blurred["riders"]["found"] == {"comment": 24, "second picture": 24}
    assert "carry a thumbnail or another picture, in all splits: 12" in str(reports[0])
    assert barred["text"]["is_secret"] and barred["text"]["decoded"]["count"] == 8
    assert barred["text"]["decoded_after_restoration"]["hits"] == 0
    assert barred["riders"] == {"files": 24, "found": {}, "private_with_a_copy": 0}
    told = reports[0].to_json() + reports[0].to_html()
    assert "Words that OCR reads" in told and not any(word in told for word in WORDS.split()[8:])


@pytest.mark.slow
@pytest.mark.usefixtures("models")
def test_a_pixelated_face_is_matched_to_its_original_and_a_covered_one_is_not():
    rng, head = (
        np.random.default_rng(0),
        cv2.resize(skimage.data.astronaut()[:256, 96:352], (128, 128)),
    )
    originals = []
    for _ in range(40):  # each has its own light and shade on the face, and the same round it
        shade = cv2.resize(rng.normal(0, 14, (6, 6)), (40, 48), interpolation=cv2.INTER_CUBIC)
        originals.append(one := head.copy())
        one[38:86, 44:84] = (head[38:86, 44:84] + shade[..., None]).clip(0, 255)

    def pixelated(rgb):
        return cv2.resize(rgb, (16, 16), interpolation=cv2.INTER_AREA).repeat(8, 0).repeat(8, 1)

    def attacked(hide):
        seen = [
            face for n, rgb in enumerate(originals) for face in faces.seen(n, rgb, hide(rgb), [])
        ]
        return faces.attacked(seen[:20], seen[20:], is_secret=True)[0]

    weak, ours = attacked(pixelated), attacked(lambda rgb: unsee.hide(rgb, kinds="faces"))
    assert weak.matched.count == ours.matched.count >= 18
    assert weak.matched.rate > 0.8 and weak.is_recognised
    assert ours.matched.rate < 0.3 and not ours.is_recognised
    constant = unsee.hide(head, kinds="faces")
    assert attacked(lambda rgb: constant).matched.rate < 0.3


@pytest.mark.slow
def test_a_seam_that_shrinking_would_lose_is_seen_at_full_size(monkeypatch):
    monkeypatch.setattr(crops, "_MINED_PIXELS", 2**14)
    rng, labels = np.random.default_rng(0), np.arange(160) % 2
    with ExitStack() as stack:
        seen = unshrunk.Unshrunk(stack)
        for place, label in enumerate(labels):
            original, (x, y) = background(160, 128, place), rng.integers(8, 80, 2)
            output = original.copy()
            output[y : y + 32, x : x + 32] = cv2.blur(original, (9, 9))[y : y + 32, x : x + 32] + 9
            output[y + 32, x : x + 32] += np.tile([[20], [0]], (16, 1)).astype(np.uint8) * np.uint8(
                label
            )
            seen.append(unshrunk.packed(Release(output), unshrunk.changes(original, output)))
        split = Split(labels, np.arange(160), np.arange(110), np.arange(110, 120))
        effort = Effort(torch.device("cpu"), 0, lambda share: None, 0.4, math.inf)
        logits = crops.learned(seen, split, effort)(seen, np.arange(120, 160))
    assert np.mean(logits.argmax(1) == labels[120:]) > 0.9
