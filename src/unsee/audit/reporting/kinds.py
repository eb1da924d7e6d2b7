"""What the attacks on words, faces and files found, in plain words."""

from unsee.audit.reporting.findings import Findings

_UNBOXED = " This is no part of the verdict, unless --boxes marks them as the secret."


def _text(findings: Findings) -> list[str]:
    if (text := findings.text) is None:
        return []
    restored = text.decoded_after_restoration
    after = f", and {restored.hits} after a learned restoration" if restored else ""
    return [
        f"Text: of {text.decoded.count} words that are legible in the originals, OCR reads"
        f" {text.decoded.hits} in the outputs{after}.{'' if text.is_secret else _UNBOXED}"
    ]


def _faces(findings: Findings) -> list[str]:
    if (faces := findings.faces) is None:
        return []
    return [
        f"Faces: of {faces.matched.count}, {faces.detected.hits} are still detected, and"
        f" {faces.matched.hits} are matched to their own original among them all. Their"
        f" surroundings alone match {faces.matched_by_surroundings.hits}."
        + ("" if faces.is_secret else _UNBOXED)
    ]


def _riders(findings: Findings) -> list[str]:
    if (riders := findings.riders) is None:
        return []
    if not riders.found:
        return [f"Files: nothing rides along in the {riders.files} outputs."]
    counts = ", ".join(f"{kind} in {count}" for kind, count in riders.found.items())
    return [f"Files: of {riders.files} outputs, unsee check finds {counts}."]


def lines(findings: Findings) -> list[str]:
    return [*_text(findings), *_faces(findings), *_riders(findings)]


def doubts(findings: Findings) -> list[str]:
    if not (count := findings.riders.private_with_a_copy if findings.riders else 0):
        return []
    return [
        f"Private outputs that carry a thumbnail or another picture, in all splits: {count}. It may"
        " be the original, and no attacker looked at it."
    ]
