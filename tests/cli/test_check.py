"""`unsee check`: its output, its statuses and its hook."""

import json
import os
import re

import pytest
from pictures import PAYLOAD, background, encoded
from places import ROOT

from unsee import cli
from unsee.check.scope import DEFAULT_KINDS, Scope
from unsee.core.errors import UnseeError
from unsee.io.pictures import formats
from unsee.pipeline.settings import Settings

BARE = encoded(background())


def test_json_gives_kinds_and_places_and_no_content(run, tmp_path):
    (tmp_path / "note.jpg").write_bytes(encoded(background(), "JPEG", comment="Anna Example"))
    done = run("check", ".", "-", "--kinds", "codes", "--json", stdin=BARE)
    note, photo, piped = json.loads(done.stdout)["files"]
    assert note["findings"] == [{"kind": "comment", "place": "a comment segment"}]
    assert [(one["kind"], set(one)) for one in photo["findings"]] == [
        ("code", {"kind", "frame", "polygon"})
    ]
    assert (piped["findings"], piped["warnings"], done.returncode) == ([], [], 1)
    assert not re.search(f"Anna|{PAYLOAD}|safe", done.stdout.decode() + done.stderr)


def test_a_file_that_cannot_be_examined_outweighs_a_finding(run, tmp_path):
    (tmp_path / "cut.png").write_bytes(BARE[:500])
    done = run("check", "photo.png", "cut.png", "--only", "code")
    assert done.returncode == 2
    assert b"photo.png: 1 finding" in done.stdout and b"cut.png: NOT EXAMINED" in done.stdout


def test_a_kind_that_cannot_run_never_gives_status_0(run, tmp_path):
    options = {"stdin": BARE, "env": os.environ | {"UNSEE_MODELS": str(tmp_path)}}
    done = run("check", "-", "--kinds", "codes,faces", **options)
    assert done.returncode == 2 and "COULD NOT look for faces" in done.stderr
    assert (
        run("check", "-", "--kinds", "codes,faces", "--except", "face", **options).returncode == 0
    )


def test_only_runs_the_detectors_that_it_needs():
    scope = Scope.of(Settings.of(kinds=DEFAULT_KINDS, exclude="date"), "Code,date,serial-number")
    assert scope.redactor.names == ["codes"]
    assert [*filter(scope.wants, ("code", "face", "date", "owner", "serial number", "match"))] == [
        *("code", "serial number", "match")
    ]


@pytest.mark.parametrize("only", ["", "locaton", "face"])
def test_only_refuses_what_could_never_be_found(only):
    with pytest.raises(UnseeError, match="cannot look only for"):
        Scope.of(Settings.of(kinds="codes"), only)


def test_the_hook_takes_every_format_and_stops_three_findings():
    import yaml

    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    suffixes = [suffix for format in formats._FORMATS.values() for suffix in format.suffixes]
    assert all(re.search(hook["files"], f"a{one.upper()}") for one in [*suffixes, ".mov", ".pdf"])
    [only] = cli.parsers(["check"])[1]["check"].parse_args(hook["args"]).only
    scope = Scope.of(Settings.of(kinds=DEFAULT_KINDS), only)
    assert scope.only == {"credential", "card number", "location"}
    assert scope.redactor.names == ["pii"]
