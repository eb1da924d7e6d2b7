"""Leaving labels and words in view, and nothing else with them."""

import json
from dataclasses import replace

import numpy as np
import pytest
from pictures import covered, encoded, photo
from serving import served
from writing import marked_in, share, written

import unsee
from unsee.batch.work import Hiding
from unsee.core.canvas import Canvas
from unsee.detectors import match
from unsee.detectors.exceptions import without_exceptions
from unsee.detectors.kind import Scene
from unsee.detectors.ocr.layout import Row, Text
from unsee.detectors.pii.spans import EMAIL, NAME, Span
from unsee.pipeline.redactor import Redactor
from unsee.pipeline.settings import Settings

PAGE, ADDRESS, _ = written("⟦help@example.com⟧\n203.0.113.77")


def kept(*items, is_full=False, excluded=(), words=()):
    """Each item is a row's text and its spans. This gives the text of those that stay."""
    found = {}
    for text, spans in items:
        row = Row([], is_full=is_full)
        row.text = Text(text, ())
        for above in list(found)[-1:]:
            above.after = [row]
        found[row] = [Span(text.index(s), text.index(s) + len(s), label) for s, label in spans]
    scene = Scene(Canvas(np.zeros((1, 1, 1)), "grey"), excluded=frozenset(excluded))
    found = without_exceptions(found, replace(scene, spared=match.spared(words) if words else None))
    return [row.text.string[s.start : s.end] for row, own in found.items() for s in own]


@pytest.mark.parametrize(
    ("words", "marked"),
    [
        ("Müller Bau", "von ⟦MULLER BAU⟧, ⟦MüllerBau⟧, Müller Baum, Bau Müller"),
        ("Olsson", "⟦0l5son⟧ and Olsen and Karolsson"),
        ("Christina Meyer", "Christine Meyer"),
        ("Joanne", "Jo Anne"),
        ("10.1.11.1", "10.11.1.1 and 110.1.11.1 and ⟦10.1.11.1⟧"),
        ("a.c", "abc"),
    ],
)
def test_words_are_spared_only_where_they_stand_whole_and_exact(words, marked):
    text = marked.replace("⟦", "").replace("⟧", "")
    assert marked_in(text, match.spared([words])(text)) == marked


def test_an_item_over_one_that_is_left_stays():
    row = "roe@example.com", [("roe@example.com", EMAIL), ("roe", NAME)]
    assert kept(row) == ["roe@example.com", "roe"]
    assert kept(row, excluded=[EMAIL]) == ["roe"]
    assert kept(row, excluded=[NAME]) == kept(row, words=["Roe"]) == ["roe@example.com"]


def test_a_longer_item_stays_whole_even_in_pieces():
    whole = "Morgan, not Ann Morgan", [("Morgan", NAME), ("Ann Morgan", NAME)]
    pieces = "Ann Morgan", [("Ann", NAME), ("Morgan", NAME)]
    rows = ("to Ann", [("Ann", NAME)]), ("Morgan today", [("Morgan", NAME)])
    assert kept(whole, words=["Morgan"]) == ["Ann Morgan"]
    assert kept(pieces, words=["Morgan"]) == ["Ann", "Morgan"]
    assert kept(*rows, is_full=True, words=["Morgan"]) == ["Ann", "Morgan"]
    assert kept(*rows, is_full=True, words=["Ann Morgan"]) == []


def test_a_label_is_left_in_a_still_and_a_stream_and_match_wins():
    assert {one.kind for one in unsee.scan(PAGE, kinds="pii")} == {EMAIL, "IP address"}
    hider = unsee.load(kinds="pii,codes", exclude=["E_Mail-Address,code", "face"])
    assert [one.kind for one in hider.scan(PAGE)] == ["IP address"]
    [result] = hider.stream([np.asarray(PAGE)], look_ahead=0)
    assert [one.kind for one in result.regions] == ["IP address"]
    both = dict.fromkeys(("match", "exclude_match"), "help@example.com")
    regions = unsee.scan(PAGE, kinds="pii", **both)
    assert {one.kind for one in regions} == {"match", "IP address"}
    assert share(covered(regions, PAGE.size[::-1]), ADDRESS) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exclude": "names"}, "'names'; the labels are: code, .*person name"),
        ({"exclude": "match", "match": "Roe"}, "cannot leave 'match'"),
        ({"exclude": "code"}, "nothing is looked for"),
        ({"exclude_match": "Roe"}, "only by the kind pii"),
        ({"exclude_match": "Roe", "kinds": "pii,text"}, "covers all writing"),
        ({"exclude_match": ["Roe", " "], "kinds": "pii"}, "exception 2 must be words"),
        ({"exclude": "face", "regions": []}, "to scan instead"),
    ],
)
def test_an_exception_that_cannot_work_is_refused(options, message):
    with pytest.raises(unsee.UnseeError, match=message):
        unsee.hide(photo(), **options)


def test_a_changed_exception_is_other_work_and_another_spelling_is_not():
    def fingerprint(**options):
        return Hiding(Redactor.of(Settings.of(kinds="pii", **options))).fingerprint()

    ways = {}, {"exclude": "iban"}, {"exclude_match": "Roe"}, {"exclude_match": "Doe"}
    assert len({fingerprint(**options) for options in ways}) == len(ways)
    assert fingerprint(exclude="iban,user name") == fingerprint(exclude=["User-Name", "IBAN"])


@pytest.mark.slow
def test_the_summary_says_what_was_left_but_not_the_words(run, tmp_path):
    PAGE.save(tmp_path / "page.png")
    options = "--except", "iban", "--except", "user_name", "--except-match", "HELP@example.com"
    said = run("hide", "page.png", "--kinds", "pii", *options, "--manifest", "m.jsonl").stderr
    assert "Left on purpose: IBAN, user name; the words of your 1 exception." in said
    manifest = (tmp_path / "m.jsonl").read_text()
    assert [one["kind"] for one in json.loads(manifest)["regions"]] == ["IP address"]
    assert "example" not in said + manifest
    assert "NOT looked for" not in said


@pytest.mark.slow
def test_the_default_kind_says_what_was_not_looked_for(run):
    [line] = [one for one in run("hide", "photo.png").stderr.splitlines() if "NOT looked" in one]
    assert all(word in line for word in ("faces;", "names", "--kinds codes,faces,pii"))


@pytest.mark.slow
def test_a_request_adds_to_the_servers_exceptions():
    with served("--kinds", "pii", "--except", "ip-address") as client:

        def scan(query):
            return client.post(f"/v1/scan?{query}", content=encoded(np.asarray(PAGE)))

        assert [one["kind"] for one in scan("").json()["regions"]] == [EMAIL]
        found = scan("exclude=iban&exclude=face&exclude_match=help@example.com").json()
        assert (found["regions"], found["excluded"]) == ([], ["IBAN", "IP address"])
        assert scan("exclude=names").status_code == 422
        assert scan("kinds=codes&exclude_match=Roe").status_code == 409
        assert client.post("/page/settings").json()["left"] == ["IP address"]
