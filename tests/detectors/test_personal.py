"""Names, addresses and labelled values. The tagger is learned, so these are its plain cases."""

import numpy as np
import pytest
from layouts import laid_out
from pictures import covered
from PIL import Image, ImageDraw, ImageOps
from writing import read, share, written

import unsee
from unsee.detectors.ocr.detector import detect
from unsee.detectors.pii import dates, personal, spans
from unsee.detectors.pii.forms.fields import Form


def found(marked):
    return laid_out(marked, lambda rows: personal.items(rows, Form.of(rows)))


ITEMS = {
    spans.NAME: [
        "I met ⟦Odile Brancard⟧ at the station, and she says hello.",
        "can you tell ⟦priya⟧ that we are late",
        "PLEASE CALL ⟦TOBIAS OKONKWO⟧ BEFORE NOON",
        "Gestern hat ⟦Jürgen Hollweg⟧ den Vertrag im Rathaus unterschrieben.",
        "gestern hat ⟦jürgen hollweg⟧ den vertrag unterschrieben",
        "Hier soir, ⟦Maëlle Durandeau⟧ est partie pour Lyon.",
        "Ayer hablé con ⟦Rocío Valdecasas⟧ sobre el contrato.",
        "Thanks for the quick answer.\nKind regards,\n⟦Hanne Sorvik⟧\nHead of Sales",
        "We will ask our neighbour ⟦Imogen⟧\n⟦Thackeray⟧ to water the plants.",
        "Surname       Nationality\n⟦GREEN⟧         IRISH",
        "Sumame/Nom\n⟦WINTER⟧",
        "Last name: ⟦Long⟧   Occupation: Teacher",
        "Cognome       ⟦Fiore⟧",
        "⟦Cage⟧          ⟦Jamie⟧\nLast Name     First Name",
        "姓名\n⟦张伟⟧\n⟦李娜⟧",
        "Last name\n⟦H   A   R   T   L   E   Y⟧",
        f"Passenger{' ' * 60}⟦Summer Field⟧",
        "姓名 ⟦王小明⟧",
        "氏名: ⟦山田 太郎⟧",
        "⟦VEXLEY/NORA MS⟧",
    ],
    spans.USER: ["Username: ⟦jdoe84⟧", "Username\n⟦glong79⟧\nPassword"],
    spans.ADDRESS: [
        "⟦418 ALDER ROW APT 6⟧\n⟦DAYTON OH 45402⟧",
        "Wir wohnen jetzt in der ⟦Lindenstraße 14, 50674 Köln⟧ im Hinterhaus",
        "⟦12 rue des Tilleuls⟧\n⟦69003 Lyon⟧\nFacture du 29/01/2021",
        "Send it to ⟦Flat 3, 27 Harrow Road, Leeds LS6 2QT⟧ by Friday",
        "wir wohnen in der ⟦lindenstraße 14⟧ im hinterhaus",
        "⟦Calle del Olmo 7, 28012 Madrid⟧",
        "Address: ⟦Rose Cottage, Mill Lane⟧",
        "Address (street and number)\n⟦Somewhere In Kent⟧",
        "住所: ⟦東京都千代田区霞が関2-1-2⟧",
    ],
    spans.BIRTH: [
        "Date of birth     Date of issue\n⟦14 MAR 1988⟧       02 MAY 2021",
        "Geburtsdatum: ⟦14.03.1988⟧",
        "Date de naissance          ⟦14/03/88⟧",
        "she was born on ⟦March 14, 1988⟧ in the evening",
        "Date of birth (DD/MM/YYYY): ⟦03/08/1979⟧",
        "DOB (DD/MM/YYYY)          ⟦03/08/1979⟧",
        "Date et lieu de naissance : ⟦03/08/1979⟧ à Lille",
        "born in Leeds on ⟦3 August 1979⟧",
        "Birthday: ⟦August 3⟧",
        "Date of birth\nDay     Month     Year\n⟦03⟧      ⟦08⟧        ⟦1979⟧",
        f"Date of birth{' ' * 60}⟦3 Aug 1979⟧",
        "出生 ⟦1988年3月14日⟧",
        "生年月日 ⟦昭和63年3月14日⟧",
        "Gender\n⟦1/6/58⟧\nDate of Birth",
        "DOB          Visit\n⟦1988-03-14⟧   2024-01-05\n⟦1975-11-02⟧   2024-01-06",
    ],
    spans.IDENTIFIER: [
        "Flight     Booking ref\nXY 204     ⟦K7QXZ2⟧",
        "Booking reference: ⟦QWERTZ⟧",
        "Gate     Frequent flyer\nB12      ⟦XY07881638⟧",
        "Policy No. ⟦HX-4471902⟧",
        "Versichertennummer        ⟦A123456789⟧",
        "Número de póliza: ⟦77-120934⟧",
        "N° de dossier : ⟦2024-88812⟧",
        "Meeting ID: ⟦393 6049 1036⟧",
        "Vielfliegernummer: ⟦992003847⟧",
        "Reservation: ⟦XKQ7PL⟧",
        "Patient: ⟦4471902⟧",
        "Account number: ⟦12345678, 87654321⟧",
        "Passport number\n⟦5   3   3   4   0   1   8   7   2⟧",
        "Policy number\n⟦PL-882910⟧\npending\n⟦PL-771204⟧\n\n⟦PL-660011⟧",
        "予約番号 ⟦8841207⟧",
        "Patient ID   Room\n⟦5521904⟧      3\n⟦5521977⟧      4",
        "⟦012345abcd67⟧\nPatient number (as on the card)",
        "your parcel ⟦1Z999AA10123456784⟧ has left",
    ],
}


@pytest.mark.parametrize(("label", "marked"), [(k, one) for k, own in ITEMS.items() for one in own])
def test_an_item_is_covered_and_nothing_else(label, marked):
    assert found(marked) == (marked, {label})


@pytest.mark.parametrize(
    "text",
    [
        "We flew from Lisbon to Norway, and it rained for 3 days.",
        "Die Regierung hat am Montag neue Regeln für Banken beschlossen.",
        "First name\nLast name\nDate of birth\nSubmit",
        "Name        Size\nreport.pdf  12 kB",
        "name: postgres",
        "- name: DB_HOST\n  valueFrom:\n    secretKeyRef:\n      name: db",
        "Tax: 1200",
        "step 8 is done\nstep 9 is done",
        "a bolt of 10 mm 55219",
        "Account balance: 1,204.50",
        "Order number 5521904\nDate of issue 02.05.2021",
        "Flight    Gate    Seat\nXY 204    B12     14A",
        "Subtotal 37.55\nTax 2.25\nTotal 39.80\nThank you, please come again",
        "The name in the account is not correct",
        "名古屋行きの旅客便",
    ],
)
def test_other_words_stay(text):
    assert found(text) == (text, set())


def test_an_identity_card_needs_no_labels():
    card = (
        "PERMIS DE CONDUIRE\n1. ⟦BLANC⟧\n2. ⟦Rose⟧\n3. ⟦14.07.1981⟧\n4a 01.01.2013\n5. ⟦13AA00002⟧"
    )
    assert found(card) == (card, {spans.NAME, spans.BIRTH, spans.IDENTIFIER})


@pytest.mark.parametrize(
    "card",
    [
        "PERSONALAUSWEIS\n⟦12.08.1964⟧\n\n\n⟦44227 DORTMUND⟧\n⟦UFERSTR.8⟧",
        "DRIVER LICENSE\n4dLIC#⟦WDLABCD456DG⟧\n\n\n⟦01/06/1958⟧",
        "DRIVER\nLICENSE\n\n\n⟦736HDV7874JSB⟧\n\n\n⟦01/06/1958⟧",
        "HEALTH INSURANCE CARD\n⟦01/06/1958⟧\n\n\n⟦8025000002⟧",
        "UPS\n\n\nSHIP TO:\n⟦GREEN DAY⟧\n⟦+49 30 901820⟧\n⟦418 ALDER ROW⟧\n⟦DAYTON OH 45402⟧",
    ],
)
def test_the_sort_of_document_says_what_is_personal(card):
    assert found(card)[0] == card


@pytest.mark.parametrize(
    "text",
    [
        *("14 MAR 1988", "14MAR88", "14.03.88", "3/14/1988", "1988-03-14", "880314", "03141988"),
        *("March 14th, 1988", "14. März 1988", "14 de marzo de 1988", "14 MAR/MARS 88"),
        *("1988年3月14日", "昭和63年3月14日", "14.III.1988", "14/O3/1988"),
        "14 MAR-/MARS 88",
    ],
)
def test_a_date_is_known_in_any_spelling(text):
    assert any(
        (a, b) == (4, 4 + len(text)) and (88, 3, 14) in days
        for a, b, days in dates.dates(f"is: {text}")
    )


@pytest.mark.parametrize("is_dark", [False, True])
def test_a_signature_is_covered_and_an_empty_field_is_not(is_dark):
    empty, _, label = written("Terms accepted\n\n\nSignature", canvas=(520, 190))
    ImageDraw.Draw(empty).line((130, 142, 500, 142), "black")
    signed, turns = empty.copy(), np.linspace(0, 40, 400)
    stroke = [
        170 + 5 * turns + 12 * np.cos(1.3 * turns),
        112 + 22 * np.sin(turns) * np.cos(turns / 7),
    ]
    ImageDraw.Draw(signed).line(np.transpose(stroke).ravel().tolist(), "navy", 2)
    ink = 255 * (np.asarray(signed) != np.asarray(empty)).any(axis=2)
    empty, signed = (ImageOps.invert(one) if is_dark else one for one in (empty, signed))
    regions = unsee.scan(signed, kinds="pii")
    assert spans.SIGNATURE in {region.kind for region in regions}
    assert share(covered(regions, ink.shape), ink) == 1
    assert share(covered(regions, ink.shape), label) == 0
    assert not unsee.scan(empty, kinds="pii")


def test_an_app_reads_no_name_and_the_narrower_kind_leaves_it():
    picture = written("Dear Ms Thackeray, your parcel is at\n27 Harrow Road, Leeds")[0]
    narrower = unsee.hide(picture, kinds="pii", exclude=[spans.NAME, spans.ADDRESS])
    assert "Thackeray" in read(narrower) and "Harrow" in read(narrower)
    seen = read(unsee.hide(picture, kinds="pii"))
    assert "parcel" in seen and "Thackeray" not in seen and "Harrow" not in seen


def test_the_users_own_name_can_be_left():
    picture, name, _ = written("Ask ⟦Odile Brancard⟧ or Tobias Okonkwo about it")
    shape = picture.size[::-1]
    assert share(covered(unsee.scan(picture, kinds="pii"), shape), name) == 1
    regions = unsee.scan(picture, kinds="pii", exclude_match="Odile Brancard")
    assert len(regions) == 1 and share(covered(regions, shape), name) == 0


def test_a_tables_short_cells_are_not_taken_for_one_large_word():
    table = Image.new("RGB", (780, 560), "white")
    columns = {
        36: "Name,Ana Ruiz,Ben Cole,Eva Stone,Tim Ash,Lena Vogt",
        148: "Date of birth,03/04/1981,07/09/1966,,01/02/1990,22/06/1972",
        280: "Policy number,PL-882910,pending,PL-771204,PL-660011,PL-550342",
        428: "Status,Active,New,Active,Active,Lapsed",
    }
    for left, cells in columns.items():
        for row, cell in enumerate(cells.split(",")):
            ImageDraw.Draw(table).text((left, 28 + 45 * row), cell, "black", font_size=16)
            ImageDraw.Draw(table).line((18, 60 + 45 * row, 500, 60 + 45 * row), "#ddd")
    lines = detect(np.asarray(table), (560, 780)).lines
    assert len(lines) == 23 and max(line.height for line in lines) < 45
