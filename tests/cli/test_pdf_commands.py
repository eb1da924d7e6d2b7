"""PDFs through the commands and the server."""

import json
import shutil

import pdfs
import pytest
import zxingcpp
from pictures import PAYLOAD, photo
from places import STORED
from serving import served

import unsee
from benchmarks.planted import Pdf, text

CODED = pdfs.with_pictures(photo())


def codes_in(data):
    return [one.text for one in zxingcpp.read_barcodes(pdfs.rendered(data))]


@pytest.fixture
def papers(tmp_path):
    (folder := tmp_path / "papers").mkdir()
    (folder / "pass.pdf").write_bytes(CODED)
    assert codes_in(CODED) == [PAYLOAD]
    return folder


def test_a_folders_pdfs_are_taken_only_when_asked_for(run, tmp_path, papers):
    done = run("hide", "papers")
    assert done.returncode == 2 and "--include pdf" in done.stderr
    shutil.copy(tmp_path / "photo.png", papers)
    done = run("hide", "papers")
    assert done.returncode == 0 and "--include pdf" in done.stderr
    assert not (out := tmp_path / "papers.unsee/pass.pdf").exists()
    (papers / "cut.pdf").write_bytes(CODED[:-400])
    done = run("hide", "papers", "--include", "pdf", "--resume")
    assert done.returncode == 2 and "cut.pdf: FAILED, it is a damaged PDF" in done.stderr
    assert sorted(path.name for path in out.parent.iterdir()) == ["pass.pdf", "photo.png"]
    assert codes_in(out.read_bytes()) == []


def test_resume_does_a_pdf_again_only_for_another_dpi(run, tmp_path, papers):
    words, times = (
        ("hide", "papers", "--include", "pdf", "--resume", "--manifest", "m", "--dpi"),
        [],
    )
    for dpi in (72, 72, 90):
        assert run(*words, dpi).returncode == 0
        times.append((tmp_path / "papers.unsee/pass.pdf").stat().st_mtime_ns)
    assert times[0] == times[1] != times[2]


def test_saved_regions_and_pipes(run, tmp_path):
    done = run("scan", "-", "--json", "--dpi", 300, stdin=CODED)
    [entry] = json.loads(done.stdout)["pictures"]
    assert (done.returncode, entry["width"], entry["height"]) == (1, 300, 240)
    (tmp_path / "regions.json").write_bytes(done.stdout)
    done = run("hide", "-", "--regions", "regions.json", "--dpi", 150, stdin=CODED)
    assert (done.returncode, codes_in(done.stdout)) == (0, [])


def test_a_taught_filter_covers_its_finds():
    source = Pdf().page("1 0 0 rg 40 40 20 20 re f", size=(100, 100)).saved()
    out = unsee.load(STORED / "1/region.unsee").apply(source, key=b"0123456789abcdef").picture
    reds = [(pdfs.rendered(one)[..., 1] < 99).any() for one in (source, out)]
    assert reds == [True, False]


def test_the_password_comes_from_a_file(run, tmp_path):
    pdfs.locked(Pdf().page(text("Marlborough") + "30 190 99 24 re f").saved(), "sésame", tmp_path)
    (tmp_path / "password").write_text("sésame\r\n", "utf-16")
    done = run("hide", "locked.pdf")
    assert done.returncode == 2 and "--password-file" in done.stderr
    assert not (tmp_path / "locked.unsee.pdf").exists()
    done = run("check", "locked.pdf", "--only", "hidden-text", "--password-file", "password")
    assert done.returncode == 1 and b"pt on page 1" in done.stdout
    assert "Marlborough" not in done.stdout.decode() + done.stderr


def test_the_server_gives_what_the_library_gives(tmp_path):
    with served() as client:
        reply = client.post("/v1/hide?dpi=100&name=pass.pdf", content=CODED)
        assert reply.headers["content-type"] == "application/pdf"
        assert "pass.unsee.pdf" in reply.headers["content-disposition"]
        assert reply.content == unsee.hide(CODED, dpi=100) and codes_in(reply.content) == []
        assert client.post("/v1/hide", content=CODED[:-400]).status_code == 422
        source = pdfs.locked(CODED, "sésame", tmp_path)
        assert client.post("/v1/scan", content=source).status_code == 422
        reply = client.post("/v1/scan", content=source, headers={"X-Unsee-Password": "s%C3%A9same"})
        assert tuple(unsee.Region(**row) for row in reply.json()["regions"]) == unsee.scan(CODED)
