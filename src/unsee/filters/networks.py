"""Running an ONNX network on grey pictures."""

from pathlib import Path

import numpy as np
import onnxruntime

from unsee.arrays import Array
from unsee.cores import usable_cores


class Network:
    """Safe to call from several threads at once."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = usable_cores()
        options.log_severity_level = 3
        # A spinning thread takes its core from the picture that is being decoded beside it.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(
            path.read_bytes(), options, providers=["CPUExecutionProvider"]
        )

    def __call__(self, grey: Array) -> list[Array]:
        """The outputs for one H×W uint8 picture, without their batch axis."""
        batch = grey[None, None].astype(np.float32)
        batch -= 128
        batch /= 64
        return [output[0] for output in self._session.run(None, {"grey": batch})]
