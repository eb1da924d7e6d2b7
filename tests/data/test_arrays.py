"""Picture sets that are made from arrays."""

import labelled
import numpy as np
import pytest
from PIL import Image

from unsee import UnseeError
from unsee.data.rows import Side
from unsee.training import PictureSet

RNG = np.random.default_rng(0)
IMAGES = np.array([labelled.scene(RNG)[0] for _ in range(20)])
LABELS = np.arange(20) % 2


def held(pictures=IMAGES, labels=LABELS, **columns):
    contents = PictureSet.from_arrays(pictures, labels=labels, **columns)._contents
    return contents, np.argsort([int(row.name) for row in contents.rows])


@pytest.mark.parametrize(
    ("pictures", "labels"),
    [
        (IMAGES, LABELS),
        (IMAGES / 255, LABELS.astype(float)),
        (IMAGES.astype(np.uint16) * 257, LABELS.astype(bool)),
        ([Image.fromarray(image) for image in IMAGES], ["public", "Private"] * 10),
        (iter(IMAGES), iter(LABELS)),
    ],
)
def test_every_form_gives_the_same_set(pictures, labels):
    contents, order = held(pictures, labels)
    assert np.array_equal([contents.rgb(place) for place in order], IMAGES)
    assert np.array_equal(contents.labels[order], LABELS) and contents.knows_private


def test_the_set_is_a_copy_and_takes_the_columns_of_a_table():
    images, split = IMAGES.copy(), ["train"] * 16 + ["test"] * 4
    contents, order = held(images, useful=LABELS[::-1], groups=np.arange(20) // 2, split=split)
    images[:] = 0
    assert np.array_equal(contents.rgb(order[3]), IMAGES[3])
    assert contents.sides[order].tolist() == [Side.TRAIN] * 16 + [Side.TEST] * 4
    assert np.array_equal(contents.useful[order], LABELS[::-1])
    assert np.array_equal(contents.groups[order[::2]], contents.groups[order[1::2]])


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"pictures": IMAGES[0]}, r"N×H×W×C or N×H×W array, not \(16, 16, 3\)"),
        ({"pictures": IMAGES.transpose(0, 3, 1, 2)}, "picture 0: .* 1 to 4 channels"),
        ({"pictures": IMAGES.astype(np.int64)}, "not int64"),
        ({"pictures": IMAGES * 1.0}, "from 0 to 1"),
        ({"pictures": IMAGES / 127.5 - 1}, "from 0 to 1"),
        ({"pictures": IMAGES * np.nan}, "from 0 to 1"),
        ({"pictures": [*IMAGES[:19], "a.png"]}, "picture 19: .* not str"),
        ({"pictures": "folder"}, "not str"),
        ({"pictures": []}, "there are no pictures"),
        ({"labels": LABELS[1:]}, "one value for each of the 20 pictures"),
        ({"labels": np.eye(2)[LABELS]}, r"not the shape \(20, 2\)"),
        ({"labels": LABELS * 0.7}, "picture 1 has 0.7"),
        ({"labels": [*LABELS[:19], None]}, "picture 19 has None"),
        ({"labels": [*LABELS[:19], float("nan")]}, "picture 19 has nan"),
        ({"labels": [*LABELS[:19], 7]}, "only picture 19 has '7'"),
        ({"labels": LABELS * 0}, "a class is empty"),
        ({"labels": range(20)}, "the limit is 10"),
        ({"split": ["train"] * 19 + ["exam"]}, "picture 19 has the split 'exam'"),
    ],
)
def test_wrong_arrays_are_named(given, said):
    with pytest.raises(UnseeError, match=said):
        held(**given)
