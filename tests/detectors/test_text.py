import json
import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from pictures import SPOILED, covered, decodes, encoded, opened, photo
from PIL import Image, ImageOps
from places import ROOT
from writing import read, share, written

import unsee
from unsee.detectors.pii import detector

NOTE = "Table for two at seven\nPaid with ⟦4539 1488 0343 6467⟧ today\nAsk ⟦anna@example.org⟧ first"


def check(picture, items, others, **settings):
    regions = unsee.scan(picture, **settings or {"kinds": "pii"})
    cover = covered(regions, picture.size[::-1])
    assert share(cover, items) == 1
    assert share(cover, others) < 0.04
    return regions


@pytest.mark.parametrize("degrees", [0, 90, 180, 270, 25, -125])
@pytest.mark.slow
def test_items_are_covered_at_any_turn(degrees):
    colours = {"paper": "#14181c", "ink": "#d8d8d8"} if degrees % 180 else {}
    layers = written(NOTE, **colours)
    turned = [one.rotate(degrees, Image.Resampling.BICUBIC, expand=True) for one in layers]
    assert {region.kind for region in check(*turned)} == {"card number", "e-mail address"}


@pytest.mark.parametrize(
    "marked",
    [
        "Please charge it to ⟦4539 1488⟧\n⟦0343 6467⟧ and send the bill",
        "Please charge it to ⟦4539 1488 0343⟧\n⟦6461⟧ and send the bill",
        "The refund goes to ⟦DE89 3704 0044⟧\n⟦0532 0130 00⟧ this week",
        "Meridian\n⟦4539⟧\n⟦1488⟧\n⟦0343⟧\n⟦6467⟧",
        "Example Bank\n⟦4539 1488 0343 6467⟧\nVALID THRU ⟦09/29⟧   CVV ⟦731⟧\n⟦ANNA BERG⟧",
        "Example Bank\n⟦4539 1488 0343 6467⟧\n⟦ANNA BANKS⟧",
        "Password\n⟦Wint3r!2024⟧\n⟦Summ3r!2025⟧\n⟦Autumn#77⟧",
        "Security code\n⟦731⟧\nRoom\n\n\n412",
    ],
)
@pytest.mark.slow
def test_an_item_is_followed_over_rows(marked):
    check(*written(marked))


@pytest.mark.parametrize(
    ("marked", "degrees"), [(NOTE, 0), (NOTE, 90), (NOTE, 170), ("⟦4539 1488 0343 6467⟧", 0)]
)
@pytest.mark.slow
def test_items_are_covered_in_a_mirror(marked, degrees):
    turned = (one.rotate(degrees, Image.Resampling.BICUBIC, expand=True) for one in written(marked))
    picture, items, others = map(ImageOps.mirror, turned)
    cover = covered(unsee.scan(picture, kinds="pii"), picture.size[::-1])
    assert share(cover, items) == 1
    assert (cover & (np.asarray(others) > 64)).sum() <= 0.04 * (np.asarray(others) > 64).sum()


@pytest.mark.parametrize("size", [11, 14, 30])
@pytest.mark.parametrize("item", ["192.168.14.77", "4539 1488 0343 6467", "JROE@MAIL.COM"])
@pytest.mark.parametrize("kind", ["pii", "text"])
def test_an_item_is_covered_in_a_crop_with_no_margin(kind, item, size):
    picture, items, _ = written(f"⟦{item}⟧", size)
    picture, items = (layer.crop(items.getbbox()) for layer in (picture, items))
    assert share(covered(unsee.scan(picture, kinds=kind), picture.size[::-1]), items) == 1


@pytest.mark.parametrize("spoil", SPOILED, ids=lambda spoil: spoil.__name__)
@pytest.mark.slow
def test_an_item_is_covered_where_a_few_values_dwarf_the_rest(spoil):
    picture, items, _ = written("Ask ⟦anna@example.org⟧ first", canvas=(320, 120))
    samples = spoil(np.asarray(picture.convert("L")))
    assert share(covered(unsee.scan(samples, kinds="pii"), samples.shape), items) == 1


@pytest.mark.slow
def test_terminal_sizes_are_read_in_a_4k_screenshot():
    marked = "Starting the worker now\nDB_PASSWORD=⟦hunter2-x9⟧\nlistening on ⟦10.24.7.113⟧ port 80"
    check(*written(marked, 13, "#101010", "#cccccc", (3840, 2160), (3300, 1900)))


def test_words_match_across_a_break_and_join_the_default_kind():
    picture, items, others = written("A letter about ⟦Anna⟧\n⟦Berg⟧ and her ⟦Metformin⟧ dose")
    check(picture, items, others, match=["anna berg", r"metf\w+"])
    assert [region.kind for region in unsee.scan(photo(), match="anna")] == ["code"]


@pytest.mark.parametrize(("paper", "ink", "bar"), [("white", "black", 197), ("black", "white", 58)])
def test_text_gets_a_solid_bar_that_shows(paper, ink, bar):
    picture, _, writing = written("Any words at all\n12 34 56", paper=paper, ink=ink)
    result = unsee.load(kinds="text").apply(picture)
    cover = covered(result.regions, picture.size[::-1])
    assert share(cover, writing) == 1
    assert (np.asarray(result.picture)[cover] == bar).all()
    assert [len(region.polygon) for region in result.regions] == [4, 4]


@pytest.mark.slow
def test_the_example_app_reads_the_menu_and_not_the_card(run, tmp_path):
    assert "1 card number" in run("demo").stderr
    before = tmp_path / "unsee-demo" / "menu-before.png"
    example = ROOT / "examples" / "ocr_app.py"
    shielded, plain = (
        subprocess.check_output([sys.executable, example, before], text=True),
        read(before),
    )
    for secret in ("4242", "09/29", "TRAVELLER"):
        assert secret in plain
        assert secret not in shielded
    for words in ("Sopa de tomate", "16.00", "Flan de naranja", "Example Bank"):
        assert words in shielded


@pytest.mark.slow
def test_kinds_combine_and_no_output_holds_what_was_read(run, tmp_path):
    both = Image.new("RGB", (480, 440), "white")
    both.paste(written(NOTE)[0])
    both.paste(Image.fromarray(photo()), (0, 140))
    both.save(tmp_path / "both.png")
    (tmp_path / "words.txt").write_text("\r\nSeven\r\n\r\nOrchid\r\n", "utf-16")
    search = "both.png", "--kinds", "PII, codes", "--match-file", "words.txt"
    scanned, hidden = run("scan", *search, "--json"), run("hide", *search)
    kinds = [region["kind"] for region in json.loads(scanned.stdout)["pictures"][0]["regions"]]
    assert sorted(kinds) == ["card number", "code", "e-mail address", "match"]
    said = (scanned.stdout.decode() + scanned.stderr + hidden.stderr).lower()
    assert not any(secret in said for secret in ("4539", "anna", "seven", "orchid"))
    output = (tmp_path / "both.unsee.png").read_bytes()
    assert decodes(both) and not decodes(output)
    (tmp_path / "r.json").write_bytes(scanned.stdout)
    assert run("hide", "both.png", "--regions", "r.json", "-o", "-").stdout == output


def test_a_fault_in_a_recogniser_does_not_quote_the_text(monkeypatch):
    monkeypatch.setattr(detector, "_RECOGNISERS", (int,))
    with pytest.raises(unsee.UnseeError, match=r"reading its text \(ValueError\)$") as caught:
        unsee.hide(written(NOTE)[0], kinds="pii")
    assert caught.value.__context__ is None


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    with pytest.raises(unsee.UnseeError, match=r"unsee\[text\]"):
        unsee.load(kinds="text")


@pytest.mark.parametrize("shape", [(1, 1), (7, 900), (900, 7), (40, 40)])
def test_an_empty_picture_of_any_shape_has_no_text(shape):
    assert unsee.scan(np.full(shape, 200, np.uint8), kinds="text,pii") == ()


@pytest.fixture
def display():
    if not (shutil.which("Xvfb") and shutil.which("xclip")):
        pytest.skip("needs Xvfb and xclip")
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=-1) as server:
        yield {**os.environ, "DISPLAY": f":{int(server.stdout.readline())}", "WAYLAND_DISPLAY": ""}
        server.terminate()


@pytest.mark.slow
def test_the_clipboard_gets_the_safe_picture_back(run, display):
    xclip = ["xclip", "-selection", "clipboard", "-t", "image/png"]
    empty = run("hide", "--clipboard", env=display)
    assert empty.returncode == 2 and "holds no picture" in empty.stderr
    assert "NOT changed" in empty.stderr
    subprocess.run(xclip, input=encoded(photo()), env=display, check=True)
    time.sleep(0.2)
    assert run("scan", "--clipboard", env=display).returncode == 1
    assert run("hide", "--clipboard", env=display).returncode == 0
    pasted = subprocess.check_output([*xclip, "-o"], env=display)
    assert opened(pasted).size == (400, 300) and not decodes(pasted)
