"""One script for each published table. Run them as `python -m benchmarks.NAME`."""

import unsee.core.offline  # noqa: F401 (the peers use ONNX Runtime too)
