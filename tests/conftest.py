import subprocess
import sys
import zipfile

import brief
import pytest
from pictures import encoded, photo
from places import SHARED

import unsee.core.offline  # noqa: F401 (before any test imports ONNX Runtime)
from unsee.io.video.encoders import at_same_priority


def pytest_collection_modifyitems(items):
    """The longest files go first, so that no worker is left alone with one at the end."""
    first = ("test_region.py", "test_audit.py", "test_page.py", "test_channel.py")
    items.sort(key=lambda item: (item.path.name not in first, item.path.parent.name != "training"))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test touches the user's own key."""
    folder = tmp_path_factory.mktemp("home")
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(folder))
    return folder


@pytest.fixture(autouse=True)
def _usual_priority():
    """A test that writes AV1 would otherwise make its worker starve the others."""
    with at_same_priority():
        yield


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    import torch

    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA GPU")
    return request.param


@pytest.fixture(scope="session")
def formats_set(tmp_path_factory):
    archive = SHARED / "formats.zip"
    if not archive.exists():
        pytest.skip("needs ../shared/data/formats.zip")
    folder = tmp_path_factory.mktemp("data")
    with zipfile.ZipFile(archive) as files:
        files.extractall(folder)
    return folder / "formats"


@pytest.fixture
def briefly(monkeypatch):
    brief.shorten(monkeypatch)


@pytest.fixture
def run(tmp_path, request):
    """Runs the real command in a folder that holds photo.png."""
    program = [brief.__file__] if "briefly" in request.fixturenames else ["-m", "unsee"]
    (tmp_path / "photo.png").write_bytes(encoded(photo()))

    def command(*arguments, stdin=b"", cwd=tmp_path, **options):
        done = subprocess.run(
            [sys.executable, *program, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            cwd=cwd,
            timeout=300,
            **options,
        )
        done.stderr = done.stderr.decode()
        assert "Traceback" not in done.stderr
        return done

    return command


@pytest.fixture
def call(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, which is quicker. It gives the status and both streams."""
    from unsee import UnseeError, cli

    def command(*words):
        try:
            return cli._run(list(map(str, words))), *capsys.readouterr()
        except UnseeError as error:
            return 2, capsys.readouterr().out, str(error)

    monkeypatch.chdir(tmp_path)
    return command


@pytest.fixture
def models(monkeypatch):
    folder = SHARED.parent / "models"
    if not folder.exists():
        pytest.skip("needs ../shared/models")
    monkeypatch.setenv("UNSEE_MODELS", str(folder))
    return folder
