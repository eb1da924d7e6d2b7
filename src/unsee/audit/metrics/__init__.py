"""Confidence limits, distortion and utility."""
