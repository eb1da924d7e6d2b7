"""Hiding and scanning PDFs: what is covered, what is left behind, and what is refused."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from random import Random

import numpy as np
import pdfs
import pytest
import zxingcpp
from pdfs import CARD, EMAIL, layer, outside, rendered, showing
from pictures import MAGENTA, PAYLOAD, background, code, photo
from PIL import Image

import unsee
from benchmarks import planted
from benchmarks.planted import VISIBLE, Pdf, text
from unsee.core import extras
from unsee.io.pdf import document

CODED = pdfs.with_pictures(background(), photo())
MISREAD = ("wrong signs and figures", "wide forms", "type 3 of size 3", "stacked", "negative size")
MISREAD += ("mapped to signs", "mapped to another script")


@pytest.fixture(scope="module")
def pii():
    return unsee.load(kinds="pii", fill="#ff00ff")


def codes_in(data, page=0, dpi=144):
    return [one.text for one in zxingcpp.read_barcodes(rendered(data, page, dpi))]


def painted(data, page=0):
    return np.abs(rendered(data, page) - np.array(MAGENTA)).max(axis=2) < 110


@pytest.mark.parametrize(
    ("way", "secret"), [*((way, EMAIL) for way in pdfs.WAYS), *((way, CARD) for way in MISREAD)]
)
def test_an_item_is_covered_however_it_is_drawn(pii, way, secret):
    source = showing(way, secret)
    ink = np.abs(rendered(source).astype(int) - rendered(showing(way, " "))).max(axis=2) > 6
    assert ink.sum() > 400
    out = pii.apply(source).picture
    assert painted(out)[ink].all() and painted(out).mean() < 0.08
    assert VISIBLE in layer(out) and not re.search("martin|example|1111", layer(out))


@pytest.mark.parametrize("place", [*planted.SHOWN, *planted.UNSEEN, *planted.RIDING])
def test_a_planted_secret_is_in_no_stream_and_no_text(pii, place):
    source = planted.with_secret(place, "kestrel@example.org", Random(0))
    if place == "picture":
        assert [region.kind for region in pii.scan(source)] == ["e-mail address"]
    else:
        assert b"kestrel" in planted.inflated(source)
    out = pii.apply(source).picture if place in planted.SHOWN else unsee.hide(source, regions=[])
    assert b"kestrel" not in planted.inflated(out)
    assert layer(out).split() == VISIBLE.split()
    assert painted(out).any() == (place in planted.SHOWN)


@pytest.mark.parametrize("has_reader", [True, False])
def test_a_word_that_is_partly_hidden_or_touched_leaves_the_layer(monkeypatch, has_reader):
    monkeypatch.setattr(extras, "has", lambda name: has_reader)
    content = text("kept Marlborough", y=150) + "92 145 60 16 re f " + text("one Winchester two")
    source = Pdf().page(content).saved()
    assert {"Marlborough", "Winchester"} < set(layer(source).split())
    out = unsee.hide(source, regions=[unsee.Region("x", [(90, 30), (99, 30), (99, 42), (90, 42)])])
    assert {"kept", "one", "two"} <= set(layer(out).split())
    assert not re.search("borough|Winchester", layer(out))


@pytest.mark.parametrize(
    "entries",
    [
        "/Square/IC[0 0 0]",
        "/Line/L[35 204 200 204]/BS<</W 18>>/C[0 0 0]",
        "/Polygon/Vertices[35 195 200 195 200 213 35 213]/IC[0 0 0]",
        "/FreeText/C[1 1 1]/Contents( )",
    ],
)
def test_an_annotation_without_an_appearance_still_hides_what_it_lies_on(entries):
    note = f"/Annots[<</Subtype{entries}/Rect[35 195 200 213]>>]"
    source = Pdf().page(text("Marlborough"), note).saved()
    assert "Marlborough" in layer(source)
    out = unsee.hide(source, dpi=150)  # which renders the page a second time
    assert layer(out) == "" and np.ptp(rendered(out)[62:84, 76:230]) < 9


@pytest.mark.parametrize("subtype", ["/Stamp", "/Widget/FT/Tx/T(a)"])
def test_an_annotation_shows_only_if_its_layer_is_on(subtype):
    pdf = Pdf()
    on, off = (pdf.add("/Type/OCG/Name(notes)") for _ in range(2))
    notes = " ".join(
        pdf.add(f"/Subtype{subtype}/Rect[9 {y} 229 {y + 20}]/OC {own}{pdf.appearance(word)}")
        for y, own, word in ((9, off, "Marlborough"), (99, on, "Winchester"))
    )
    pdf.catalogue = f"/OCProperties<</OCGs[{on} {off}]/D<</OFF[{off}]>>>>/AcroForm<</Fields[]>>"
    out = unsee.hide(pdf.page("", f"/Annots[{notes}]").saved())
    assert layer(out).split() == ["Winchester"] and rendered(out)[400:].min() > 250


def test_a_code_that_fills_a_scan_is_still_found():
    source = pdfs.with_pictures(np.pad(code(), 16, constant_values=255))
    assert codes_in(source) == [PAYLOAD] and codes_in(unsee.hide(source)) == []


def test_figures_that_a_stroke_leaves_only_the_ends_of_are_not_shown():
    source = Pdf().page(text("58213907", size=20) + "35 201.5 120 11.3 re f").saved()
    assert "58213907" in layer(source) and "5821" not in layer(unsee.hide(source))


def test_a_glyph_that_stands_for_other_text_does_not_bring_it_along():
    pdf = Pdf()
    resources = pdfs.mapped(pdf, dict(zip("BDFHKMRT", "kestrelx", strict=True)))
    source = pdf.page(text("Payment to BDFHKMRT is due"), "", resources).saved()
    assert "kestrel" in layer(source) and "kestrel" not in layer(unsee.hide(source))


def test_own_text_is_not_read_from_pixels(pii, monkeypatch):
    monkeypatch.setattr("unsee.detectors.ocr.detector.detect", None)
    assert [region.kind for region in pii.scan(showing("plain", EMAIL))] == ["e-mail address"]
    with pytest.raises(unsee.UnseeError):
        pii.scan(showing("outlines", EMAIL))


def test_match_and_text_cover_own_words():
    source = Pdf().page(text("Project Nightjar starts soon")).saved()
    assert layer(unsee.hide(source, match="nightjar")).split() == [*("Project", "starts", "soon")]
    out = unsee.hide(source, kinds="text", fill="#ff00ff")
    assert painted(out)[rendered(source)[..., 0] < 200].all() and layer(out) == ""


def test_a_value_on_a_later_page_is_covered_on_an_earlier_one(pii):
    first = text("as agreed under 58213907 last week")
    assert not pii.scan(Pdf().page(first).saved())
    source = Pdf().page(first).page(text("Account number: 58213907")).saved()
    assert "58213907" not in layer(pii.apply(source).picture)


def test_a_small_picture_is_searched_at_its_own_resolution():
    pdf, image = Pdf(), Image.fromarray(np.pad(code(), 16, constant_values=255))
    source = pdf.page("q 9 0 0 9 50 50 cm/I Do Q", "", f"/XObject<</I {pdf.image(image)}>>").saved()
    assert codes_in(source, dpi=700) == [PAYLOAD]
    [region] = unsee.scan(source)
    assert (np.min(region.polygon, 0) < (51, 182)).all()
    assert (np.max(region.polygon, 0) > (58, 189)).all()


@pytest.mark.parametrize("dpi", [72, 300])
def test_regions_serve_at_any_dpi(dpi):
    regions = unsee.scan(CODED)
    assert [(region.kind, region.frame) for region in regions] == [("code", 1)]
    out = unsee.hide(CODED, regions=regions, dpi=dpi, fill="#ff00ff")
    assert codes_in(CODED, 1) == [PAYLOAD]
    assert painted(out, 1)[200:316, 190:306].all() and not painted(out, 0).any()
    assert b"/Width %d/" % round(300 * dpi / 72) in out


def test_pages_keep_their_size_turn_and_look(tmp_path):
    pdf, content = Pdf(), text(VISIBLE, 30) + "1 0 0 rg 30 60 40 20 re f"
    for entries in ("/Rotate 90/CropBox[20 40 290 230]", "/Rotate 180", "/Rotate -90/UserUnit 1.5"):
        pdf.page(content, entries)
    (tmp_path / "in.pdf").write_bytes(source := pdf.saved())
    (tmp_path / "out.pdf").write_bytes(out := unsee.hide(source))
    for page in range(3):
        assert np.abs(rendered(source, page).astype(int) - rendered(out, page)).mean() < 2
    shapes = [
        re.findall(r"(?:size|rot): +(.*)", outside("pdfinfo", "-l", 3, tmp_path / name))[:6]
        for name in ("in.pdf", "out.pdf")
    ]
    assert shapes[0] == shapes[1]
    assert outside("pdftotext", tmp_path / "out.pdf", "-").split() == VISIBLE.split() * 3
    objects = json.loads(outside("qpdf", "--json", tmp_path / "out.pdf"))["qpdf"][1].values()
    assert [unit for one in objects if (unit := one.get("value", {}).get("/UserUnit"))] == [1.5]
    outside("qpdf", "--check", tmp_path / "out.pdf")


def test_a_page_of_text_and_hatched_boxes_is_small():
    rng, words = Random(0), VISIBLE.split() + "which were all planted in May".split()
    lines = (text(" ".join(rng.choices(words, k=14)), 60, y, 11) for y in range(60, 740, 14))
    hatching = "".join(f"{x} 300 m {x + 90} 400 l " for x in range(60, 450, 9))
    content = f"{''.join(lines)}60 300 490 100 re f .3 G {hatching}S"
    assert len(unsee.hide(Pdf().page(content, size=(612, 792)).saved(), regions=[])) < 150_000


def _with_xfa():
    pdf = Pdf()
    pdf.catalogue = f"/NeedsRendering true/AcroForm<</Fields[]/XFA {pdf.add('', '<xdp/>')}>>"
    return pdf.page(text("Please wait...")).saved()


def _with_pages(count):
    pdf = Pdf()
    for number in range(count):
        pdf.page(text(f"page{number}"), size=(100, 220))
    return pdf.saved()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"%PDF-1.7\nnothing more", "damaged PDF"),
        (CODED[: len(CODED) * 3 // 4], "cut short"),
        (Pdf().page(text(EMAIL)).revised("")[:-150], "cut short"),
        (Pdf().page(text(EMAIL)).saved().replace(b"x\x9c", b"x\0"), "cannot be decompressed"),
        (Pdf().saved(), "damaged PDF"),
        (Pdf().page("", size=(9000, 9000)).saved(), "page 1 is 25000×25000 pixels"),
        (Pdf().page("", "/UserUnit 30").saved(), "over the limit of 100 MP"),
        (_with_pages(2001), "limit of 2,000"),
        (_with_xfa(), "XFA form"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_shown_whole_is_refused(source, cause):
    with pytest.raises(unsee.UnseeError, match=cause):
        unsee.hide(source)


@pytest.mark.parametrize(("frame", "left", "cause"), [(2, 9, "the last is 1"), (0, 400, "outside")])
def test_a_region_that_would_cover_nothing_is_refused(frame, left, cause):
    region = unsee.Region("x", [(left, 0), (left + 9, 0), (left, 9)], frame=frame)
    with pytest.raises(unsee.UnseeError, match=cause):
        unsee.hide(CODED, regions=[region])


def test_a_password_opens_the_input_and_does_not_lock_the_output(tmp_path):
    source = pdfs.locked(CODED, "sésame", tmp_path)
    for password, cause in ((None, "needs a password"), ("other", "does not open it")):
        with pytest.raises(unsee.UnseeError, match=cause):
            unsee.scan(source, password=password)
    assert unsee.hide(source, password="sésame") == unsee.hide(CODED, password="sésame")


def test_a_long_file_is_opened_afresh_so_that_its_pages_are_freed():
    with document.opened(BytesIO(_with_pages(40)), None) as pdf:
        used = []
        for number in range(40):
            with pdf.sheet(number) as sheet:
                assert sheet.page.get_textpage().get_text_range() == f"page{number}"
                used.append(pdf.pdf)
    assert max(map(used.count, used)) <= 16


def test_threads_give_what_one_thread_gives():
    sources = [Pdf().page(text(f"copy {n}", 9, 20), size=(90, 50)).saved() for n in range(12)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(unsee.hide, sources)) == list(map(unsee.hide, sources))
