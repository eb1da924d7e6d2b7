import clips
import cv2
import numpy as np
import pytest
import skimage.data
import writing
from pictures import MAGENTA, covered, decodes, encoded
from PIL import Image

import unsee
from unsee.pipeline.tracking import search

HIDER = unsee.load(fill="#ff00ff")


def left(scenes, hider=HIDER, **options):
    """The frames in which some of the secret is not painted."""
    results = list(hider.stream((picture for picture, _ in scenes), **options))
    assert len(results) == len(scenes)
    return [n for n, r in enumerate(results) if (r.picture[scenes[n][1]] != MAGENTA).any()]


def one_by_one(scenes):
    return [
        n for n, (rgb, ink) in enumerate(scenes) if (HIDER.apply(rgb).picture[ink] != MAGENTA).any()
    ]


@pytest.mark.parametrize("step", [1, -1])
def test_a_code_is_covered_while_it_crosses_the_edge(step):
    scenes = [clips.scene((x, 80)) for x in range(-122, 60, 9)][::step]
    assert one_by_one(scenes)
    assert left(scenes) == []


def test_a_code_is_covered_before_it_comes_into_focus():
    scenes = clips.focusing()
    assert one_by_one(scenes)
    assert left(scenes, look_ahead=0)
    assert left(scenes) == []


@pytest.mark.parametrize("look_ahead", [0, 45])
def test_flashes_cuts_and_jumps_are_covered_in_their_own_frame(look_ahead):
    places = [None] * 5 + [(300, 150)] + [None] * 5 + [(30, 30)] * 3 + [(330, 180)] * 3
    scenes = [clips.scene(place, seed=n > 12) for n, place in enumerate(places)]
    assert decodes(scenes[5][0])
    assert left(scenes, look_ahead=look_ahead) == []
    results = HIDER.stream([picture for picture, _ in scenes], look_ahead=look_ahead)
    assert [bool(result.regions) for result in results] == [bool(place) for place in places]


def test_a_code_that_fades_in_is_covered_before_it_decodes():
    (plain, _), (full, _) = clips.scene(None), clips.scene((200, 90))
    frames = [np.uint8(plain + (full - plain.astype(float)) * n / 100) for n in range(40)]
    assert decodes(frames[-1])
    assert not any(decodes(result.picture) for result in HIDER.stream(frames))


def test_what_has_not_changed_is_not_searched_again(monkeypatch):
    searches, real = [], search._things
    monkeypatch.setattr(search, "_things", lambda *a, **k: searches.append(1) or real(*a, **k))
    assert left([clips.scene((100, 80))] * 40) == []
    assert len(searches) == 1


def test_the_fill_holds_still_under_noise():
    rng, (picture, ink) = np.random.default_rng(0), clips.scene((100, 80))
    frames = [np.uint8((picture + rng.normal(0, 2, picture.shape)).clip(0, 255)) for _ in range(30)]
    fills = {result.picture[ink].tobytes() for result in unsee.load().stream(frames)}
    assert len({unsee.hide(frame)[ink].tobytes() for frame in frames[:3]}) == 3
    assert len(fills) == 1


@pytest.mark.slow
def test_items_are_covered_as_a_terminal_scrolls():
    rows = [
        f"step {n} is done" if n % 4 else f"sent to ⟦user{n}@example.org⟧ now" for n in range(1, 15)
    ]
    page, items, others = map(np.asarray, writing.written("\n".join(rows), 20, canvas=(480, 480)))
    windows = [np.s_[top : top + 200] for top in (0, 0, 32, 32, *range(40, 200, 11))]
    hider = unsee.load(kinds="pii")
    for window, result in zip(windows, hider.stream(page[w] for w in windows), strict=True):
        cover = covered(result.regions, page[window].shape, result.regions[0].frame)
        assert writing.share(cover, items[window]) == 1
        assert writing.share(cover, others[window]) < 0.15


def test_a_face_is_followed_off_the_edge(models):
    portrait = cv2.resize(skimage.data.astronaut(), None, fx=1.5, fy=1.5)
    face = np.zeros(portrait.shape[:2], bool)
    face[130:240, 290:385] = True
    windows = [np.s_[:700, left : left + 400] for left in range(150, 365, 12)]
    scenes = [(portrait[window], face[window]) for window in windows]
    hider = unsee.load(kinds="faces", fill="#ff00ff")
    assert left(scenes) == list(range(len(scenes)))
    assert left(scenes, hider) == []


def test_faint_writing_that_appears_is_read():
    faint, item, _ = writing.written("⟦anna@example.com⟧", ink="#e4e4e4", canvas=(320, 160))
    results = list(unsee.load(kinds="pii").stream([Image.new("RGB", faint.size, "white"), faint]))
    assert "anna" in writing.read(np.asarray(faint))
    assert writing.share(covered(results[1].regions, (160, 320), 1), item) == 1


def test_frames_keep_their_type_and_may_change_size_or_share_a_buffer():
    picture = clips.scene((100, 80))[0]
    given = [picture, Image.fromarray(picture), encoded(picture, "JPEG"), picture[:250, :301]]
    for frame, result in zip(given, HIDER.stream(given), strict=True):
        assert type(result.picture) is type(frame)
        assert decodes(frame)
        assert not decodes(result.picture)

    def reusing(buffer):
        for shade in range(4):
            buffer[:] = shade
            yield buffer

    assert [r.picture.max() for r in HIDER.stream(reusing(picture))] == [0, 1, 2, 3]


def test_a_stream_is_lazy_and_gives_nothing_after_an_error():
    taken = []
    stream = HIDER.stream(
        (taken.append(n) or frame for n, frame in enumerate(clips.sliding())), look_ahead=3
    )
    assert next(stream).regions[0].frame == 0
    assert len(taken) == 4
    with pytest.raises(unsee.UnseeError, match="not a picture"):
        next(HIDER.stream([*clips.sliding(2), b"nonsense"]))
    with pytest.raises(unsee.UnseeError, match="look_ahead"):
        HIDER.stream([], look_ahead=-1)
    assert list(HIDER.stream([])) == []
