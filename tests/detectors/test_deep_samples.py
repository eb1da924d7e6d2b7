import numpy as np
import pytest
import skimage.data
from pictures import BOX, SPOILED, covered, photo

import unsee

EACH = pytest.mark.parametrize("spoil", SPOILED, ids=lambda spoil: spoil.__name__)


@EACH
def test_a_face_is_covered_where_a_few_values_dwarf_the_rest(models, spoil):
    samples = spoil(skimage.data.astronaut()[:300, 100:356])
    assert covered(unsee.scan(samples, kinds="faces"), samples.shape)[80:170, 90:160].all()


@EACH
def test_a_code_is_covered_where_a_few_values_dwarf_the_rest(spoil):
    samples = spoil(photo())
    cover = covered(unsee.scan(samples), samples.shape)
    assert cover[BOX].all()
    assert np.mean(cover) < 0.3
