"""Options that are given twice, names as Windows passes them, and the system's errors."""

import errno
import json
import os
import subprocess
import sys

import clips
import pytest
from pictures import encoded, photo
from PIL import Image
from writing import written

from unsee import cli

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")


def scanned(done):
    return {one["file"]: one["regions"] for one in json.loads(done.stdout)["pictures"]}


def test_kinds_add_up(run, tmp_path):
    both = written("\n" * 8 + "Ask anna@example.org first", canvas=(400, 340))[0]
    both.paste(Image.fromarray(photo()[:220]))
    both.save(tmp_path / "both.png")
    done = run("scan", "both.png", "--json", "--kinds", "pii", "--kinds", "codes")
    assert {one["kind"] for one in scanned(done)["both.png"]} == {"code", "e-mail address"}


def test_lists_add_up_in_any_unicode(run, tmp_path):
    for name, encoding in (("a", "utf-8"), ("b", "utf-16-le"), ("c", "utf-16-be")):
        (tmp_path / f"{name}.png").write_bytes(encoded(photo()))
        (tmp_path / f"{name}.txt").write_bytes(f"\ufeff{name}.png\r\n".encode(encoding))
    lists = [word for name in "abc" for word in ("--files-from", f"{name}.txt")]
    assert list(scanned(run("scan", "--json", *lists))) == ["a.png", "b.png", "c.png"]
    assert run("hide", *lists, "-o", "out").returncode == 0
    assert len(list((tmp_path / "out").iterdir())) == 3


def test_saved_regions_add_up(run, tmp_path):
    for name, x in (("a.json", 0), ("b.json", 50)):
        own = {"file": "photo.png", "regions": [{"polygon": [[x, 0], [x + 9, 0], [x, 9]]}]}
        (tmp_path / name).write_text(json.dumps({"version": 1, "pictures": [own]}))
    done = run(
        "hide", "photo.png", "--regions", "a.json", "--regions", "b.json", "--fill", "ff00ff"
    )
    assert "hid 2 regions" in done.stderr
    output = Image.open(tmp_path / "photo.unsee.png")
    assert output.getpixel((1, 1)) == output.getpixel((51, 1)) == (255, 0, 255)


LAST_WINS = {
    *("--output", "--fill", "--threshold", "--key", "--secret-value", "--manifest", "--scores"),
    *("--to", "--host", "--token-file", "--ray-address", "--backbone", "--utility", "--loss"),
}
"""Each sets one thing, and drops no picture and no secret when it is given again."""


def test_no_option_that_names_pictures_or_secrets_keeps_only_its_last_value():
    for parser in cli.parsers()[1].values():
        for action in parser._actions:
            is_stored = type(action).__name__ == "_StoreAction" and action.option_strings
            is_setting = action.choices or action.type in (int, float, cli.data.duration)
            assert not is_stored or is_setting or action.option_strings[-1] in LAST_WINS


def test_a_second_folder_of_pictures_is_refused(run):
    done = run("audit", "--private", "a", "--private", "b", "--public", "c", "--kinds", "codes")
    assert done.returncode == 2
    assert "--private: may be given only once" in done.stderr


def test_wildcards_are_expanded_where_no_shell_did(run, tmp_path):
    for name in ("a[1].jpg", "b.jpg"):
        (tmp_path / name).write_bytes(encoded(photo(), "JPEG"))
    assert list(scanned(run("scan", "--json", "*.jpg", "?[1].j*"))) == ["a[1].jpg", "b.jpg"]
    assert run("hide", "*.jpg", "-o", "out").returncode == 0
    assert sorted(os.listdir(tmp_path / "out")) == ["a[1].jpg", "b.jpg"]  # noqa: PTH208
    assert "*.gif: FAILED" in run("hide", "*.gif").stderr


def test_a_pipe_that_windows_closed_ends_it_quietly():
    program = f"""
import sys, unsee.cli
def run(words):
    sys.platform = "win32"
    raise OSError({errno.EINVAL}, "Invalid argument")
unsee.cli._run = run
unsee.cli.main()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["hide", "gone.png"], "gone.png: FAILED, it cannot be read (No such file or directory; c"),
        (["hide", "photo.png", "-o", "photo.png/a.png"], "part of its path is a file"),
        (["hide", "photo.png", "--match-file", "."], "in .: Is a directory; give a file"),
        (["demo", "-o", "photo.png"], "photo.png/before.png cannot be written ("),
    ],
)
@pytest.mark.slow
def test_the_systems_errors_name_the_file_the_cause_and_the_cure(run, words, said):
    done = run(*words)
    assert done.returncode == 2
    assert said in done.stderr
    assert "Errno" not in done.stderr


@posix
def test_an_output_is_no_more_open_than_its_input(run, tmp_path):
    (folder := tmp_path / "trip" / "private").mkdir(0o700, parents=True)
    clips.write(folder / "clip.mp4", clips.sliding(2))
    modes = {"clip.mp4": 0o600, "own.png": 0o600, "group.png": 0o640, "anyones.png": 0o644}
    for name, mode in modes.items():
        if name != "clip.mp4":
            (folder / name).write_bytes(encoded(photo()))
        (folder / name).chmod(mode)
    (tmp_path / "trip").chmod(0o755)
    assert run("hide", "trip", "-o", "out", "--manifest", "m.jsonl", umask=0o022).returncode == 0
    expected = {f"out/private/{name}": mode for name, mode in modes.items()}
    expected |= {"out": 0o755, "out/private": 0o700, "m.jsonl": 0o600, "live.mp4": 0o600}
    assert run("live", folder / "clip.mp4", "--to", "live.mp4", umask=0o022).returncode == 0
    assert {name: (tmp_path / name).stat().st_mode & 0o777 for name in expected} == expected
