"""The manual's shell examples and links. Its Python examples run with their modules' tests."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import clips
import pytest
from pictures import encoded, photo
from places import ROOT
from serving import served

import unsee
from unsee import cli

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Training takes minutes and the rest needs devices, so these are only parsed here.
PARSED = re.compile(r"unsee (train|audit|sweep|live|serve)|--clipboard|--engine ray")


def examples(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    return [
        line for block in blocks for line in block.splitlines() if re.search("unsee |^curl", line)
    ]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_the_shell_examples_run(page, tmp_path, request):
    (tmp_path / "trip").mkdir()
    (tmp_path / "medicines.txt").write_text("insulin\n")
    env = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "no_proxy": "*",
    }
    for line in examples(page):
        if line.startswith("make"):
            continue
        if PARSED.search(line):
            _, command, *words = shlex.split(line[line.index("unsee ") :], comments=True)
            assert cli.parsers()[1][command].parse_intermixed_args(words)
            continue
        line = line.partition("  #")[0].partition(" # ")[0]
        if "faces" in line:
            request.getfixturevalue("models")
        for name in [
            *re.findall(r"(?<!-o )(?<![\w.])\w+\.(?:jpg|png|mp4|mov|unsee)\b", line),
            "trip/a.jpg",
        ]:
            if name.endswith("unsee"):
                shutil.copy(ROOT / "tests/stored/1/region.unsee", tmp_path / name)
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
        assert done.returncode == ("unsee scan" in line), done.stderr
        for output in tmp_path.glob("*.unsee.*"):
            output.unlink()
        shutil.rmtree(tmp_path / "trip.unsee", ignore_errors=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8")) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]


def test_every_flag_and_public_name_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    actions = [action for parser in cli.parsers()[1].values() for action in parser._actions]
    flags = {action.option_strings[0] for action in actions if action.option_strings} - {"-h"}
    assert {flag for flag in flags if not re.search(rf"{flag}(?![\w-])", manual)} == set()
    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    names = re.findall(
        r"(?m)^unsee\.[\w.]*?(\w+)(?:\(|$)", (ROOT / "tests/stored/surface.txt").read_text()
    )
    assert set(unsee.__all__) <= set(names)
    assert {name for name in names if not re.search(rf"\b{name}\b", reference)} == set()
