import re

import pytest
from pictures import covered
from writing import marked_in, share, written

import unsee
from unsee import UnseeError
from unsee.detectors.match.matcher import Matcher
from unsee.detectors.ocr.models import alphabet
from unsee.io import pattern_files


@pytest.mark.parametrize(
    ("pattern", "marked"),
    [
        ("Anna Berg", "Dear ⟦ANNA  BERG⟧, hello"),
        ("Ann", "⟦Ann⟧'s planning"),
        ("Zoë Müller", "to ⟦Zoe Muller⟧"),
        ("metformin", "take ⟦Metf0rmin⟧ or ⟦metfomin⟧ daily"),
        ("Falcon", "⟦falcon⟧_notes Project⟦Falcon⟧"),
        (r"PRJ-\d+", "see ⟦PRJ-4711⟧ and PRJ-x"),
        (r"\d+", "room ⟦12⟧ d"),
        ("Sertra*", "⟦Sertraline⟧ 50"),
        ("Smith", "j⟦smith⟧@example.org"),
        ("Jane Doe", "⟦Doe, Jane⟧ and ⟦Jane Doe⟧"),
        ("Project X", "projects and ⟦project x⟧"),
        ("Müller|Zoë", "⟦Zoe⟧ and ⟦MÜLLER⟧"),
        ("cat|dog", "a ⟦dog⟧ and a ⟦cat⟧"),
        ("Smith (Jr", "Mr ⟦Smith (Jr⟧)"),
        ("王小明", "你好⟦王小明⟧先生"),
        ("John Smith", "⟦Smith, John⟧ approved for ⟦Smith, John⟧"),
        ("John Smith", "seat 4 ⟦SMITH/JOHNMR⟧ gate 9"),
        ("John Smith", "M1⟦SMITH/JOHNPAULMR⟧ EABC123"),
        ("John Smith", "⟦SMITH/MR JOHN⟧ gate 9"),
        ("John Smith", "P<GBR⟦SMITH<<JOHN⟧<<<<<<<<"),
        ("Li Wu", "⟦WU/LIMS⟧ flew with Swu Lim"),
        ("Nora Vexley", "P<GBR⟦VEXLFY<<NORA⟧<<<<<<<<"),
        ("John Smith", "Dear ⟦John P. Smith⟧ and ⟦John Paul Smith⟧"),
        ("John Smith", "John Brown and Peter Smith"),
        ("John Smith", "John Brown, Peter Smith"),
        ("Smith, John", "from ⟦John Smith⟧ today"),
        ("Ana Garcia Lopez", "⟦Garcia Lopez, Ana⟧ paid"),
        ("John Paul Smith", "P<GBR⟦SMITH<<JOHN<PAUL⟧<<<<"),
        ("Jürgen Müller", "P<UTO⟦MUELLER<<JUERGEN⟧<<<<"),
        ("Joerg Bjoern", "to ⟦Jörg Bjørn⟧"),
        ("Maria Garcia", "P<ESP⟦GARCIA<LOPEZ<<MARIA⟧<<<<"),
        ("John Paul Smith", "⟦SMITH/JOHNMR⟧ and P<GBR⟦SMITH<<JOHN⟧<<<"),
        ("José Luis García López", "⟦GARCIALOPEZ/JOSEMR⟧"),
        ("Christopher Montgomery", "⟦MONTGOMERY/CHRISTOP⟧ 14A"),
        ("John Smith", "⟦SMITH/MRJOHN⟧ or MR⟦JOHN SMITH⟧"),
        ("John Smith", "SMITH/PETERMR and AND/OR"),
        ("Anne Smith-Jones", "⟦SMITH/ANNEMRS⟧"),
        ("Nguyễn Văn Đức", "to ⟦Nguyn Văn Đc⟧"),
        ("Đặng Nguyễn", "to ⟦Đing Nguyin⟧, hello"),
        ("Joe", "do jo and ⟦Joe⟧"),
        ("Lukasz", "to ⟦Łukasz⟧"),
        ("Soren", "to ⟦Søren⟧ or ⟦SØREN⟧"),
        ("Isik", "to ⟦Işık⟧ or ⟦İŞIK⟧"),
        ("Işık", "to ⟦Isik⟧"),
        ("Dorde", "to ⟦Đorđe⟧"),
        ("Saether", "to ⟦Sæther⟧"),
        ("Soren|Lukasz", "⟦Søren⟧ and ⟦Łukasz⟧"),
    ],
)
@pytest.mark.slow
def test_a_pattern_matches_as_words_and_as_an_expression(pattern, marked):
    text = re.sub("[⟦⟧]", "", marked)
    assert marked_in(text, Matcher.of([pattern], alphabet()).spans(text)) == marked


def test_messages_about_patterns_give_only_their_number():
    assert Matcher.of(["fine", "(Orchid"], alphabet()).warnings == (
        "pattern 2 is no regular expression; it is taken as words",
    )
    assert "Orchid" not in repr(Matcher.of(["Orchid"], alphabet()))
    with pytest.raises(UnseeError, match="pattern 1 has letters that the reader does not know"):
        Matcher.of(["Иван"], alphabet())
    with pytest.raises(UnseeError, match="pattern 1 has no letter"):
        Matcher.of([" "], alphabet())


@pytest.mark.parametrize(
    "marked",
    [
        "Surname\n⟦VEXLEY⟧\n\nGiven names\n⟦NORA⟧",
        "Nom : ⟦Vexley⟧\nNationalite : Francaise\nPrenom(s) : ⟦Nora⟧",
        "1. ⟦VEXLEY⟧\n3. 11.03.1976 UNITED KINGDOM\n2. ⟦NORA⟧",
        "Surname ⟦Vexley⟧ Given name ⟦Nora⟧",
        "Last name                 First name\n⟦vexley⟧                       ⟦nora⟧",
        "1. ⟦Vexley⟧\n3. 11.03.1976 Wales\n2. Mrs ⟦Nora⟧ Meredyth",
        "IDFRA⟦VEXLEY⟧<<<<<<<<<<<<<<<<\n\n\n8806923102858⟦NORA⟧<<<<<<<<<",
        "To ⟦Nora Vexley⟧\n\nNora Smith\n\nYour name nora will appear here",
        "Dear ⟦Nora Vexley⟧\nwe met Nora Smith and\nthen Tom Vexley as well",
    ],
)
@pytest.mark.slow
def test_a_name_is_covered_in_the_fields_of_a_card(marked):
    picture, items, others = written(marked)
    cover = covered(unsee.scan(picture, match="Nora Vexley"), picture.size[::-1])
    assert share(cover, items) == 1
    assert share(cover, others) < 0.04


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *(("Zoë Müller", one) for one in ("utf-8", "utf-8-sig", "cp1252", "mac_roman", "cp850")),
        ("Renée Françoise O’Neil", "cp1252"),
        ("Søren Žižka", "cp1252"),
        ("José Muñoz", "mac_roman"),
        ("Łukasz Wałęsa", "cp1250"),
        ("Antonín Dvořák", "cp1250"),
        ("Şeyma Işık", "cp1254"),
        ("“Åäö” Newsletter•Abo", "cp1252"),
        ("Żółć", "cp1250"),
        *((name, "shift_jis") for name in ("山田花子", "林 明", "齋藤 一", "森")),
        ("Łukasz", "utf-16"),
        ("\ufeffŁukasz", "utf-16-be"),
    ],
)
def test_a_file_of_patterns_finds_its_name_in_any_encoding(tmp_path, name, encoding):
    (path := tmp_path / "words.txt").write_bytes(f"{name}\r\n\r\nOrchid\r\n".encode(encoding))
    read, name = pattern_files.read(path), name.lstrip("\ufeff")
    assert name in read.lines + read.alternatives
    assert len(read.lines) == 2
    spans = Matcher.of(read.lines + read.alternatives, alphabet()).spans(f"to {name}")
    assert any(start <= 4 and end == 3 + len(name) for start, end in spans)
    assert bool(read.warnings) == ("utf" not in encoding)
    assert not any("Orchid" in warning for warning in read.warnings)


@pytest.mark.parametrize(
    ("name", "encoding"), [("Иванов", "cp1251"), ("山田", "iso2022_jp"), ("王小明", "gbk")]
)
def test_a_file_in_an_encoding_that_cannot_be_told_is_refused(run, tmp_path, name, encoding):
    (tmp_path / "words.txt").write_bytes(name.encode(encoding))
    done = run("hide", "photo.png", "--match-file", "words.txt")
    assert done.returncode == 2
    assert "words.txt is not in UTF-8" in done.stderr
