"""Imported first. ONNX Runtime reports to Microsoft unless this is set before it is loaded."""

import os

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
