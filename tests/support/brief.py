"""Shorter training, for tests of plumbing and of leaks that must be found.

Never for an attacker whose failure shows that a filter works: a module that runs audits imports
`attackers_in_full`, which sees to that. As a script, this is the command.
"""

import contextlib
import io
import subprocess
from functools import partial
from unittest import mock

import pytest
from pictures import encoded, photo

from unsee.cli import main


def shorten(patch):
    patch.setattr("unsee.nn.classifiers._EPOCHS", 5)
    patch.setattr("unsee.nn.classifiers.LEAST_STEPS", 60)
    patch.setattr("unsee.nn.fitting.LEAST_STEPS", 60)
    patch.setattr("unsee.nn.components._LEAST_STEPS", 30)
    patch.setattr("unsee.training.channel.transport.STEPS", 80)
    patch.setattr("unsee.training.channel.aligning.STEPS", 150)
    patch.setattr("unsee.training.channel.drawing.STEPS", 150)
    patch.setattr("unsee.training.region.patches._STEPS", 60)
    patch.setattr("unsee.training.checkpoint._LEAST_INTERVAL", 0.5)


def command(*arguments, cwd):
    """Runs the command in this process, which spares it the seconds that PyTorch takes to load."""
    words, out, log = ["unsee", *map(str, arguments)], io.StringIO(), io.StringIO()
    with (
        mock.patch.multiple("sys", argv=words, stdout=out, stderr=log),
        mock.patch("signal.signal"),
        mock.patch("gc.freeze"),
        mock.patch("cv2.setNumThreads"),
        contextlib.chdir(cwd),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    return subprocess.CompletedProcess(words, ended.value.code, out.getvalue(), log.getvalue())


@pytest.fixture(name="run")
def run_in_process(tmp_path):
    """In a module that imports it, this takes the place of the usual `run`."""
    (tmp_path / "photo.png").write_bytes(encoded(photo()))
    return partial(command, cwd=tmp_path)


def shows_no_privacy(test):
    """Marks a test that concludes nothing from its attackers' failure, so they may be shortened."""
    test.shows_no_privacy = True
    return test


@pytest.fixture(autouse=True)
def attackers_in_full(request, monkeypatch):
    """Fails a test in which attackers that `briefly` or `minutes` shortened tell nothing apart."""
    from unsee.audit.reporting import verdict
    from unsee.nn import classifiers

    concluded, usual = verdict.concluded, classifiers.LEAST_STEPS

    def checked(findings, gate):
        is_short = findings.training_done < 1 or usual > classifiers.LEAST_STEPS
        is_told = any(result.lower > 0.6 for result in findings.presence)
        if is_short and not is_told and not hasattr(request.function, "shows_no_privacy"):
            pytest.fail("shortened attackers failed: train them in full, or mark shows_no_privacy")
        return concluded(findings, gate)

    monkeypatch.setattr(verdict, "concluded", checked)


if __name__ == "__main__":
    shorten(pytest.MonkeyPatch())
    main()
