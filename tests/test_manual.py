"""The manual's examples, links and site. Most Python examples run with their modules' tests."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import clips
import pdfs
import pytest
import samples
from pictures import MAGENTA, encoded, photo
from places import ROOT
from serving import served

import unsee
from unsee import cli
from unsee.detectors import registry

pytestmark = pytest.mark.slow

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
# Training takes minutes and the rest needs devices or a package, so these are only parsed here.
PARSED = re.compile(
    r"unsee (train|audit|sweep|live|review|serve|demo)|--clipboard|--engine ray|,notes"
)
INPUT = re.compile(r"(?<!-o )(?<!--sheet )(?<![\w.])\w+\.(?:jpg|png|mp4|mov|pdf|unsee)\b")


def named(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def examples(page):
    lines = "".join(blocks(page, "sh")).splitlines()
    return [line for line in lines if re.search(r"^curl|(^|\| )unsee ", line)]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=named)
def test_the_shell_examples_run(page, tmp_path, request):
    (tmp_path / "trip").mkdir()
    (tmp_path / "medicines.txt").write_text("insulin\n")
    env = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "no_proxy": "*",
    }
    for line in examples(page):
        if PARSED.search(line):
            _, command, *words = shlex.split(line[line.index("unsee ") :], comments=True)
            assert cli.parsers()[1][command].parse_intermixed_args(words)
            continue
        line = line.partition("  #")[0].partition(" # ")[0]
        if "faces" in line or re.search(r"unsee check(?!.*--(kinds|only))", line):
            request.getfixturevalue("models")
        for name in [*INPUT.findall(line), "trip/a.jpg"]:
            if name.endswith("unsee"):
                shutil.copy(ROOT / "tests/stored/1/region.unsee", tmp_path / name)
            elif name.endswith("pdf"):
                (tmp_path / name).write_bytes(pdfs.with_pictures(photo()))
            elif name.endswith(("mp4", "mov")):
                clips.write(tmp_path / name, clips.sliding(2))
            else:
                (tmp_path / name).write_bytes(encoded(photo(), "PNG" if "png" in name else "JPEG"))
        if line.startswith("curl"):
            with served() as client:
                line = line.replace("8765", str(client.base_url.port))
                subprocess.run(line, shell=True, cwd=tmp_path, env=os.environ | env, check=True)
            continue
        done = subprocess.run(
            line, shell=True, cwd=tmp_path, env=os.environ | env, capture_output=True
        )
        assert done.returncode == bool(re.search("unsee (scan|check)", line)), done.stderr
        for output in tmp_path.glob("*.unsee.*"):
            output.unlink()
        shutil.rmtree(tmp_path / "trip.unsee", ignore_errors=True)


@pytest.mark.parametrize("page", PAGES, ids=named)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8")) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]


def test_every_page_with_python_is_run_by_a_test():
    tests = "".join(path.read_text("utf-8") for path in (ROOT / "tests").rglob("test_*.py"))
    pages = [page for page in PAGES if blocks(page, "python")]
    assert [named(page) for page in pages if f'{page.name}"' not in tests] == []


def test_the_worked_example_of_a_kind_covers_its_sample(monkeypatch):
    names = dict(vars(samples))
    exec("".join(blocks(ROOT / "CONTRIBUTING.md", "python")), names)
    monkeypatch.setitem(registry.BUILT_IN, "stamps", names["KIND"])
    picture, mask = names["stamps"]()
    assert not (unsee.hide(picture, fill="#ff00ff")[mask] == MAGENTA).all(axis=1).any()
    assert (unsee.hide(picture, kinds="stamps", fill="#ff00ff")[mask] == MAGENTA).all()


def test_the_readmes_percentages_are_those_of_the_benchmarks():
    readme, benchmarks = (
        set(re.findall(r"\d+\.\d(?=[%–])", (ROOT / page).read_text("utf-8")))
        for page in ("README.md", "docs/benchmarks.md")
    )
    assert readme and readme - benchmarks == set()


def test_every_flag_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    actions = [action for parser in cli.parsers()[1].values() for action in parser._actions]
    flags = {action.option_strings[0] for action in actions if action.option_strings} - {"-h"}
    assert {flag for flag in flags if not re.search(rf"{flag}(?![\w-])", manual)} == set()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    pytest.importorskip("mkdocs", reason="needs the extra docs")
    folder = tmp_path_factory.mktemp("site")
    build = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", folder]
    subprocess.run(build, cwd=ROOT, check=True)
    return folder


def test_every_public_name_is_in_the_site(site):
    surface = (ROOT / "tests/stored/surface.txt").read_text()
    names = set(re.findall(r"(?m)^unsee\.[\w.]+", surface))
    assert {f"unsee.{name}" for name in unsee.__all__} <= {
        ".".join(name.split(".")[:2]) for name in names
    }
    reference = (site / "reference/python.html").read_text("utf-8")
    assert names - set(re.findall(r'id="([\w.]+)"', reference)) == set()


def test_every_kind_is_in_the_sites_table(site):
    kinds = (site / "reference/kinds.html").read_text("utf-8")
    assert all(f"<td><code>{name}</code></td>" in kinds for name in registry.BUILT_IN)


def test_the_site_loads_nothing_from_other_hosts(site):
    pages = "".join(page.read_text("utf-8") for page in site.rglob("*.html"))
    assert re.findall(r'<(?!a )\w+ [^>]*(?:src|href)="(?:https?:)?//[^"]*', pages) == []
