"""The tags of a clip that may be kept on request. Each value must have its own strict form."""

import re
from collections.abc import Collection, Mapping

from unsee.io import groups

_APPLE = r"(com\.apple\.quicktime\.|com\.android\.)?"
_WORDS = r"[\w .,()+/-]{1,64}"
_ALLOWED = {  # each tag's group, the names that it is read from, and the form of its value
    "location": (
        groups.LOCATION,
        rf"{_APPLE}location(\.iso6709|-\w{{3}})?",
        r"([+-]\d{1,7}(\.\d{1,12})?){2,3}/?",
    ),
    "creation_time": (groups.TIME, "creation_time", r"\d{4}-\d\d-\d\d[T ][\d:.]{8,18}Z?"),
    "make": (groups.CAMERA, rf"{_APPLE}(make|manufacturer)", _WORDS),
    "model": (groups.CAMERA, rf"{_APPLE}model", _WORDS),
}


def kept(tags: Mapping[str, str], wanted: Collection[str]) -> dict[str, str]:
    """Under the names that FFmpeg writes."""
    return {
        name: value.strip()
        for name, (group, names, form) in _ALLOWED.items()
        for given, value in tags.items()
        if group in wanted
        and re.fullmatch(names, given.lower())
        and re.fullmatch(form, value.strip())
    }


def groups_of(kept: Collection[str]) -> set[str]:
    return {_ALLOWED[name][0] for name in kept}
