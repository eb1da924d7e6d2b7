import shutil
from functools import partial
from itertools import product
from pathlib import Path

import labelled
import numpy as np
import pytest
from PIL import Image

from unsee import UnseeError
from unsee.audit import PictureSet, baseline, sample
from unsee.data import boxes
from unsee.data.rows import Side
from unsee.data.store import Store


@pytest.fixture
def folder(tmp_path):
    return labelled.write(tmp_path / "set", 40, side=32)


def from_table(folder, text=None, encoding="utf-8", **columns):
    if text is not None:
        (folder / "labels.csv").write_bytes(text.encode(encoding))
    return PictureSet.from_table(folder / "labels.csv", **{"secret": "secret", **columns})._contents


def from_folders(folder):
    return PictureSet.from_folders(private=folder / "private", public=folder / "public")._contents


def sides(contents):
    return {row.name: side for row, side in zip(contents.rows, contents.sides, strict=True)}


def with_column(folder, name, value):
    header, *rows = (folder / "labels.csv").read_text().splitlines()
    return "\n".join([f"{header},{name}", *(f"{row},{value(i)}" for i, row in enumerate(rows))])


SAVED = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", " , "),
    "capitals": lambda text: text.replace("file,secret", "File,SECRET"),
    "title": lambda text: f'"Labels, by Zoë",,\n,,\n{text}',
    "excel's separator line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "empty rows": lambda text: text.replace("\n", "\n\n,,\n"),
    "windows": lambda text: text.replace("\n", "\r\n").replace("/", "\\"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "words": lambda text: text.replace("png,1", "png,TRUE").replace("png,0", "png,No"),
    "decimals": lambda text: text.replace("png,1", "png,1.0").replace("png,0", "png,-1"),
    "quotes": lambda text: '"' + text.replace(",", '","').replace("\n", '"\n"') + '"',
    "empty columns": lambda text: "," + text.replace("\n", ",,\n,") + ",,",
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_table_as_people_save_it_equals_a_clean_one(folder, saved):
    clean = from_table(folder, useful="red")
    assert [row.label for row in clean.rows] == [row.name[1] == "r" for row in clean.rows]
    text = SAVED[saved]((folder / "labels.csv").read_text())
    assert from_table(folder, text, useful="red").rows == clean.rows


@pytest.mark.parametrize(
    ("encoding", "mark", "name"),
    [
        ("cp1252", "", "café"),
        *product(["utf-8", "utf-16-le", "utf-16-be"], ["", "\ufeff"], ["cafe", "café", "写真"]),
    ],
)
def test_a_table_in_a_spreadsheets_encoding(folder, encoding, mark, name):
    (folder / "public/a0.png").rename(folder / f"public/{name}.png")
    text = (folder / "labels.csv").read_text().replace("/a0.", f"/{name}.")
    assert f"public/{name}.png" in sides(from_table(folder, mark + text, encoding))


@pytest.mark.parametrize(("on_disk", "typed"), [("\xe9", "e\u0301"), ("e\u0301", "\xe9")])
def test_an_accent_may_be_one_character_or_two(folder, on_disk, typed):
    (folder / "public/a0.png").rename(folder / f"public/{on_disk}.png")
    text = (folder / "labels.csv").read_text().replace("/a0.", f"/{typed}.")
    assert sides(from_table(folder, text)) == sides(from_folders(folder))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda t: t.replace("secret", "code"), "no column 'secret'; its columns are: file, code"),
        (lambda t: t.replace("red", "Secret"), "2 columns 'secret'"),
        (lambda t: t.replace("file", "name"), 'no row has a column "file"'),
        (lambda t: "", 'no row has a column "file"'),
        (lambda t: t.splitlines()[0], "no rows under its header"),
        (lambda t: t.replace("png,0", "png,1"), "a class is empty"),
        (lambda t: t.replace("a1.png,0", "a1.png,"), "line 4 has no value for 'secret'"),
        (lambda t: t.replace("a1.png,0", "a1.png,maybe"), "only line 4 has"),
        (lambda t: t.replace("a1.png,0", "a1.png,-1"), "only line 4 has"),
        (lambda t: t.replace("a1.png", "gone.png"), "line 4: there is no file .*gone.png"),
        (lambda t: t.replace("a1.png", "a,1.png"), "line 4 has more cells than the header"),
        (lambda t: t.replace("red", "split"), "line 2 has the split '[01]'"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(folder, change, cause):
    with pytest.raises(UnseeError, match=cause):
        from_table(folder, change((folder / "labels.csv").read_text()))


def test_faulty_folders_are_refused_with_the_cause(folder):
    (folder / "private/b3.png").write_bytes(b"\x89PNG and no more")
    with pytest.raises(UnseeError, match=r"b3\.png.*damaged"):
        from_folders(folder)
    with pytest.raises(UnseeError, match="one is inside the other"):
        PictureSet.from_folders(private=folder / "private", public=folder)
    shutil.rmtree(folder / "private")
    with pytest.raises(UnseeError, match="does not exist"):
        from_folders(folder)
    (folder / "private").mkdir()
    with pytest.raises(UnseeError, match="private class is empty"):
        from_folders(folder)


def test_folders_and_a_table_split_alike_and_litter_is_left_out(folder):
    (folder / "private/.DS_Store").write_text("")
    (folder / "private/._b1.png").write_text("")
    (folder / "private/notes.txt").write_text("")
    contents = from_folders(folder)
    assert sides(contents) == sides(from_table(folder))
    assert len(contents.on(Side.TEST)) == 24
    [warning] = contents.warnings
    assert "notes.txt" in warning


def test_copies_stay_together_and_strangers_do_not(folder):
    original = Image.open(folder / "public/a0.png")
    original.save(folder / "public/same.bmp")
    original.save(folder / "public/saved again.jpg", quality=90)
    original.resize((96, 96)).save(folder / "public/larger.png")
    exif = Image.Exif()
    exif[0x0112] = 6
    original.rotate(90).save(folder / "public/turned.png", exif=exif)
    contents = from_folders(folder)
    group = dict(zip(sides(contents), contents.groups, strict=True))
    assert len(set(group.values())) == 40
    assert all(group[f"public/a{n}.png"] == group[f"private/b{n}.png"] for n in range(40))
    assert list(group.values()).count(group["public/a0.png"]) == 6


def test_a_split_column_is_honoured_and_copies_across_it_leave_training(folder):
    text = with_column(folder, "split", lambda i: "Test" if i >= 59 else "train")
    contents = from_table(folder, text)
    placed = sides(contents)
    assert (placed["public/a29.png"], placed["private/b29.png"]) == (-1, Side.TEST)
    assert (len(contents.on(Side.TRAIN)), len(contents.on(Side.TEST))) == (58, 21)
    assert "public/a29.png" in contents.warnings[0]


def test_attackers_learn_from_the_attack_split_alone(folder):
    text = with_column(folder, "split", lambda i: ("fit", "attack", "attack", "test")[i // 20])
    drawn = sample.drawn(from_table(folder, text), {})
    learned = np.concatenate([drawn.split.training, drawn.split.validation])
    assert [drawn.rows[place].side for place in learned] == [Side.ATTACK] * 40
    assert [drawn.rows[place].side for place in drawn.test] == [Side.TEST] * 20


def test_a_group_stays_on_one_side_and_counts_once_in_the_test(folder):
    text = with_column(folder, "person", lambda i: f"Person {i // 4}")

    def parted(contents):
        placed = sides(contents)
        return sum(placed[f"public/a{n}.png"] != placed[f"public/a{n ^ 1}.png"] for n in range(40))

    assert parted(from_table(folder, text)) > 0
    contents = from_table(folder, group="person")
    assert parted(contents) == 0
    drawn = sample.drawn(contents, {})
    assert drawn.counts()["test"] == (6, 6)
    assert "12 of 24" in drawn.warnings[0]
    groups = drawn.split.groups
    assert not set(groups[drawn.split.training]) & set(groups[drawn.split.validation])


def test_pictures_of_one_scene_can_still_be_split(tmp_path):
    room = labelled.scene(np.random.default_rng(1), 32)[0]
    folder = labelled.write(tmp_path, 30, stamp=lambda _, rng: labelled.stamp(room, rng))
    shutil.rmtree(folder / "public")
    (folder / "public").mkdir()
    for number in range(30):
        picture = room.copy()
        picture[number] += 9
        Image.fromarray(picture).save(folder / f"public/{number}.png")
    contents = from_folders(folder)
    assert len(contents.on(Side.TEST)) == 18
    assert "look alike" in contents.warnings[0]


def test_one_logo_on_plain_pages_does_not_make_a_class_one_group(tmp_path):
    def logo(picture, rng):
        page = np.full_like(picture, 255)
        page[:16, :16], page[31, rng.integers(32)] = (
            labelled.scene(np.random.default_rng(1))[0],
            rng.integers(250),
        )
        return page, []

    contents = from_folders(labelled.write(tmp_path, 30, side=32, stamp=logo))
    assert sample.drawn(contents, {}).counts()["test"] == (9, 9)


@pytest.mark.parametrize(("what", "suffix", "side"), [("Size", ".png", 40), ("Format", ".bmp", 32)])
def test_size_or_format_that_gives_the_class_away_is_warned_of(folder, what, suffix, side):
    assert from_folders(folder).warnings == []
    for path in list((folder / "private").iterdir()):
        picture = Image.open(path).resize((side, side))
        path.unlink()
        picture.save(path.with_suffix(suffix))
    [warning] = from_folders(folder).warnings
    assert warning.startswith(f"{what} alone tells the classes apart, 100%")


def test_too_few_pictures(tmp_path):
    with pytest.raises(UnseeError, match=r"too few pictures.* of 5 in all"):
        sample.drawn(from_folders(labelled.write(tmp_path, 5)), {})


def test_boxes_come_from_lines_or_from_saved_regions(folder):
    contents = from_folders(folder)
    lines = (folder / "boxes.jsonl").read_text().splitlines()
    (folder / "saved.json").write_text(f'{{"version": 1, "pictures": [{",".join(lines)}]}}')
    one, other = (boxes.read(folder / name, contents)[0] for name in ("boxes.jsonl", "saved.json"))
    assert one.keys() == other.keys() == set(np.flatnonzero(contents.labels))
    for place, [outline] in one.items():
        left, top, right, bottom = boxes.bounds(outline, (32, 32))
        assert set(contents.rgb(place)[top:bottom, left:right].flat) == {0, 255}
    (folder / "boxes.jsonl").write_text("\n".join(lines).replace("b7.", "typo."))
    stray, unboxed = boxes.read(folder / "boxes.jsonl", contents)[1]
    assert "1, such as private/typo.png" in stray and "1, such as private/b7.png" in unboxed
    (folder / "boxes.jsonl").write_text(lines[0].replace("private/", "elsewhere/"))
    with pytest.raises(UnseeError, match="no box for any picture"):
        boxes.read(folder / "boxes.jsonl", contents)


def test_a_picture_that_goes_during_a_run_is_named(folder):
    drawn = sample.drawn(from_table(folder), {})
    shutil.rmtree(folder)
    with pytest.raises(UnseeError, match=r"cannot read .*\.png: No such file.*; make it readable"):
        drawn.given(0, baseline("none"))


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_named_with_what_to_do(monkeypatch):
    monkeypatch.setattr("tempfile.TemporaryFile", partial(open, "/dev/full", "wb"))
    with Store() as store, pytest.raises(UnseeError, match=r"No space left.*set TMPDIR"):
        store.append(np.zeros((2, 2)))


def test_a_store_pads_mixed_sizes():
    with Store() as store:
        store.append(np.full((2, 3, 3), 7))
        store.append(np.full((4, 1, 3), 9))
        assert store[0].shape == (2, 3, 3)
        assert store.batch([1, 0])[..., 0].tolist() == [
            [[9, 0, 0]] * 4,
            [[7, 7, 7]] * 2 + [[0, 0, 0]] * 2,
        ]
