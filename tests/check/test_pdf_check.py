"""What `check` finds in a PDF, and what it leaves alone."""

from io import BytesIO
from random import Random

import pdfs
import pytest
from pdfs import EMAIL, showing
from pictures import photo

import unsee
from benchmarks import planted
from benchmarks.planted import VISIBLE, Pdf, picture_of, text
from unsee.batch.jobs import Watch
from unsee.check import findings
from unsee.check.examination import examine
from unsee.check.scope import Scope
from unsee.pipeline.settings import Settings

HIDDEN = {findings.HIDDEN_TEXT}
PLACES = dict.fromkeys([*planted.UNSEEN, "under a picture"], HIDDEN) | {
    "metadata": {findings.OWNER},
    "attachment": {findings.ATTACHMENT},
    "old revision": {findings.REVISION},
}


def found(data, only=findings.RIDERS):
    report = examine(BytesIO(data), Scope.of(Settings.of(), ",".join(only)), Watch())
    assert not report.failure
    return report.findings


def kinds(data):
    return {one.kind for one in found(data)}


def scanned(words, before="", after=""):
    """A page that is one picture, with its words 12 points high from (6, 7)."""
    pdf, image = Pdf(), picture_of(words)
    size = 0.3 * image.width, 0.3 * image.height
    content = f"{before}q {size[0]} 0 0 {size[1]} 0 0 cm/I Do Q {after}"
    return pdf.page(content, "", f"/XObject<</I {pdf.image(image)}>>", size).saved()


@pytest.mark.parametrize("place", PLACES)
def test_what_rides_along_is_found_and_is_gone_after_hide(place):
    source = planted.with_secret(place, EMAIL, Random(0))
    assert kinds(source) == PLACES[place]
    assert kinds(unsee.hide(source, regions=[])) == set()


def test_a_finding_has_its_page_and_its_place_in_points():
    source = Pdf().page("").page(text("Marlborough", 50, 100) + "45 95 90 18 re f").saved()
    [one] = found(source)
    assert one.frame == 1 and all(48 < x < 122 and 127 < y < 145 for x, y in one.polygon)
    [one] = found(pdfs.with_pictures(photo()), ["code"])
    assert all(80 < x < 170 and 85 < y < 175 for x, y in one.polygon)


@pytest.mark.parametrize(
    "way",
    ["plain", "type 3 of size 1", "overprinted", "filled through a clip", "scan over its layer"],
)
def test_text_that_shows_is_no_finding(way):
    assert kinds(showing(way, EMAIL)) == set()


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Scooper Troopper LLC", "Scooper Trooper, LLC", set()),
        ("The total is 41000 dollars", "The total is 47000 dollars", HIDDEN),
        ("The total is 4100 dollars", "The total is 41000 dollars", HIDDEN),
        ("Signed for the company by John", "Signed for the company by Joan", HIDDEN),
    ],
)
def test_a_retyped_line_counts_unless_only_a_typo_was_mended(old, new, expected):
    source = Pdf().page(f"{text(old)}1 g 30 190 250 24 re f 0 g {text(new, 41, 201)}").saved()
    assert kinds(source) == expected


@pytest.mark.parametrize("state", ["3 Tr", "0 Tr"])
def test_a_scans_layer_counts_only_where_the_scan_does_not_show_it(state):
    layer = text(VISIBLE, 6, 7, state=state)
    assert kinds(scanned(VISIBLE, layer)) == set()
    assert kinds(scanned(VISIBLE.replace("garden club", " " * 22), layer)) == HIDDEN


def test_pale_words_of_our_own_layer_are_no_finding():
    out = unsee.hide(Pdf().page(text(VISIBLE, state=".87 g")).saved())
    assert VISIBLE in pdfs.layer(out) and kinds(out) == set()


def test_a_box_on_a_scan_is_found():
    assert kinds(scanned(VISIBLE)) == set()
    assert kinds(scanned(VISIBLE, after="55 2 90 20 re f")) == HIDDEN


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ("/Subtype/Redact", findings.UNAPPLIED),
        ("/Subtype/FileAttachment", findings.ATTACHMENT),
        ("/Subtype/Text/Contents(ask Anna)", findings.COMMENT),
        ("/Subtype/Widget/F 2/FT/Tx/T(a)/V(Anna)", findings.HIDDEN_TEXT),
    ],
)
def test_annotations_are_found(entries, expected):
    source = Pdf().page(text(VISIBLE), f"/Annots[<<{entries}/Rect[40 40 90 60]>>]").saved()
    assert kinds(source) == {expected}


@pytest.mark.parametrize(("colour", "expected"), [("", set()), ("/IC[0 0 0]", HIDDEN)])
def test_a_field_under_a_box_is_found(colour, expected):
    pdf, place = Pdf(), "/Rect[40 40 260 60]"
    field = pdf.add(f"/Subtype/Widget/FT/Tx/T(a)/V(Anna){place}{pdf.appearance('Anna')}")
    pdf.catalogue = f"/AcroForm<</Fields[{field}]>>"
    source = pdf.page("", f"/Annots[{field}<</Subtype/Square{colour}{place}>>]").saved()
    assert kinds(source) == expected
