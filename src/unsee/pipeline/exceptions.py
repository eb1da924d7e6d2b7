"""What the user wants left in view: regions with certain labels, and certain words."""

import re
from collections.abc import Iterable, Sequence

from unsee.core.errors import UnseeError
from unsee.detectors import match, registry
from unsee.detectors.kind import Kind


def _plain(label: str) -> str:
    return re.sub(r"[\s_-]+", "", label).casefold()


def parsed(given: str | Iterable[str] | None) -> tuple[str, ...]:
    """From a list as a person gave it, in one spelling and one order."""
    lists = [given] if isinstance(given, str) else list(() if given is None else given)
    if not all(isinstance(one, str) for one in lists):
        raise UnseeError("a label to leave must be text")
    return tuple(sorted({_plain(label) for one in lists for label in one.split(",")} - {""}))


def built_in_labels() -> list[str]:
    return [label for kind in registry.BUILT_IN.values() for label in kind.labels]


def labels(wanted: Sequence[str], kinds: Sequence[Kind]) -> tuple[str, ...]:
    """Those of these kinds that are wanted, as the kinds spell them."""
    own = [label for kind in kinds for label in kind.labels if label != match.LABEL]
    known = dict.fromkeys([*built_in_labels(), *own])
    for label in sorted(set(wanted) - set(map(_plain, known))):
        if label not in map(_plain, registry.installed()):
            raise UnseeError(f"cannot leave {label!r}; the labels are: {', '.join(known)}")
    return tuple(label for label in dict.fromkeys(own) if _plain(label) in wanted)


def searched(kinds: Sequence[Kind], excluded: Iterable[str]) -> tuple[Kind, ...]:
    """Those that have anything left to find.

    A label that a user's own detector shares with a larger kind means the larger kind's.
    """
    shared = {_plain(label) for kind in kinds if len(kind.labels) > 1 for label in kind.labels}
    left = set(excluded)
    return tuple(
        kind
        for kind in kinds
        if not left.issuperset(kind.labels)
        or (len(kind.labels) == 1 and _plain(kind.labels[0]) in shared)
    )


def check_can_spare(kinds: Iterable[Kind]) -> None:
    names = [kind.name for kind in kinds if kind.tracking.is_writing]
    if "text" in names:
        raise UnseeError(
            "the kind text covers all writing without reading it, so no words can be left; use"
            " the kind pii without it"
        )
    if "pii" not in names:
        raise UnseeError("words can be left only by the kind pii, which is not looked for")
