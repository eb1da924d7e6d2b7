"""Stand-ins for CUDA, which fail as it does. No GPU is used."""

import onnxruntime
import pytest
from pictures import photo
from places import STORED

import unsee
from unsee.core import filter_file, networks

CUDA, CPU = networks.PROVIDERS["cuda"], networks.PROVIDERS["cpu"]


@pytest.fixture
def failing(monkeypatch):
    """The steps at which the stand-in fails. Otherwise it runs on the CPU."""
    steps, real = set(), onnxruntime.InferenceSession
    create, run = real._create_inference_session, real.run

    def created(self, providers, *rest):
        self.provider = CPU if "load" in steps else providers[0]
        if self.provider == CUDA and "start" in steps:
            raise RuntimeError("CUDA failure 35: CUDA driver version is insufficient")
        create(self, [CPU], *rest)

    def ran(self, *given):
        if self.provider == CUDA and "run" in steps:
            raise RuntimeError("Failed to allocate memory for requested buffer of size 1024")
        return run(self, *given)

    monkeypatch.setattr(real, "_create_inference_session", created)
    monkeypatch.setattr(real, "run", ran)
    monkeypatch.setattr(real, "get_providers", lambda self: [self.provider])
    monkeypatch.setattr(networks, "_provider", CUDA)
    return steps


def test_cudas_libraries_are_loaded_for_it_alone_and_print_no_output(monkeypatch, capsys):
    monkeypatch.setattr(networks, "_provider", CPU)
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: print("loading"))
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA, CPU])
    networks.use("cpu")
    assert capsys.readouterr() == ("", "")
    networks.use("cuda")
    assert capsys.readouterr() == ("", "loading\n")


@pytest.mark.parametrize("step", ["load", "start", "run"])
@pytest.mark.parametrize("method", ["region", "autoencoder", "channel"])
def test_a_failure_of_cuda_is_named_and_blames_no_filter(failing, capsys, method, step):
    unsee.load(STORED / "1" / f"{method}.unsee")
    failing.add(step)
    with pytest.raises(unsee.UnseeError, match=r"CUDA failed .* leave --device out") as caught:
        unsee.load(STORED / "1" / f"{method}.unsee")
    assert "damaged" not in str(caught.value)
    assert capsys.readouterr().out == ""


def test_a_failure_on_a_picture_gives_no_result(failing):
    loaded = unsee.load(STORED / "1" / "autoencoder.unsee")
    failing.add("run")
    with pytest.raises(unsee.UnseeError, match=r"CUDA failed .*allocate memory"):
        loaded.apply(photo())


def test_a_damaged_filter_is_not_blamed_on_cuda(failing, tmp_path):
    file = filter_file.read(STORED / "1" / "autoencoder.unsee")
    file.graphs.update(dict.fromkeys(file.graphs, b"no network"))
    (tmp_path / "bad.unsee").write_bytes(filter_file.dumps(file))
    with pytest.raises(unsee.UnseeError, match="damaged"):
        unsee.load(tmp_path / "bad.unsee")


@pytest.mark.slow
def test_pytorchs_cuda_errors_become_messages_and_no_others_do():
    torch = pytest.importorskip("torch")
    from unsee.nn import devices

    for error, told in (
        (torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB"), "GPU is out of"),
        (RuntimeError("CUDA error: no kernel image is available\nCompile with"), r"available\)"),
        (RuntimeError("cuDNN error: CUDNN_STATUS_NOT_INITIALIZED"), "--device cpu"),
    ):
        with pytest.raises(unsee.UnseeError, match=told), devices.explained():
            raise error
    with pytest.raises(RuntimeError, match="size"), devices.explained():
        torch.ones(2) @ torch.ones(3)
