"""Running ONNX networks."""

from pathlib import Path

import numpy as np
import onnxruntime

from unsee.arrays import Array
from unsee.cores import usable_cores


def session(graph: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = usable_cores()
    options.log_severity_level = 4
    # A spinning thread takes its core from the picture that is being decoded beside it.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # A graph may name other files to take weights from. No file lies under this one.
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", __file__
    )
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class Network:
    """For grey pictures. Safe to call from several threads at once."""

    def __init__(self, path: Path) -> None:
        self._session = session(path.read_bytes())

    def __call__(self, grey: Array) -> list[Array]:
        """The outputs for one H×W uint8 picture, without their batch axis."""
        batch = grey[None, None].astype(np.float32)
        batch -= 128
        batch /= 64
        return [output[0] for output in self._session.run(None, {"grey": batch})]
