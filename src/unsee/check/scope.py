"""What a check looks for, and what it should look for but cannot."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from unsee.check import findings
from unsee.core import networks
from unsee.core.errors import UnseeError
from unsee.detectors import match, registry
from unsee.pipeline import exceptions
from unsee.pipeline.redactor import Redactor
from unsee.pipeline.settings import Settings

DEFAULT_KINDS = ("codes", "pii", "faces")
OWN_KINDS = (*findings.RIDERS, findings.WEAK_COVER, *findings.WARNINGS)


def _among(kinds: Iterable[str], typed: Iterable[str]) -> frozenset[str]:
    wanted = set(typed)
    return frozenset(kind for kind in kinds if wanted.intersection(exceptions.parsed(kind)))


def obstacle(kind: str) -> str:
    """Why a built-in kind cannot run here, or nothing."""
    try:
        registry.loaded([kind])
    except networks.DeviceError:
        raise
    except UnseeError as error:
        return str(error)
    return ""


def _chosen(only: str, settings: Settings) -> frozenset[str]:
    """The kinds of finding that `only` names. Each must be one that could come up."""
    built_in = (registry.BUILT_IN.get(str(kind)) for kind in settings.kinds)
    labels = [label for kind in built_in if kind for label in kind.labels]
    known = [*OWN_KINDS, *labels, *[match.LABEL] * bool(settings.patterns)]
    for name in exceptions.parsed(only) or ("",):
        if not _among(known, [name]):
            raise UnseeError(f"cannot look only for {name!r}; choose from: {', '.join(known)}")
    return _among(known, exceptions.parsed(only))


@dataclass(frozen=True)
class Scope:
    redactor: Redactor
    """For the pixels. It may have nothing to search for."""
    only: frozenset[str] | None
    excluded: frozenset[str]
    """Of `OWN_KINDS`. The redactor has the detectors' labels that are left."""
    missing: dict[str, str]
    """The searches that cannot run, each with its reason."""
    can_read: bool
    """Whether text under a weak cover can be read."""
    password: str | None = field(default=None, repr=False)
    """Of any encrypted PDF."""

    @classmethod
    def of(cls, settings: Settings, only: str | None = None) -> "Scope":
        """What `only` does not name is not looked for, apart from the user's own searches."""
        if settings.device:
            networks.use(settings.device)
        chosen = None if only is None else _chosen(only, settings)
        excluded = _among(OWN_KINDS, settings.excluded)
        labels = tuple(name for name in settings.excluded if not _among(excluded, [name]))
        kinds, missing = [], {}
        for kind in settings.kinds:
            if built_in := registry.BUILT_IN.get(str(kind)):
                wanted = set(built_in.labels) - _among(built_in.labels, labels)
                if not (wanted if chosen is None else wanted & chosen):
                    continue
                if reason := obstacle(built_in.name):
                    missing[built_in.name] = reason
                    continue
            kinds.append(kind)
        spared = settings.spared if "pii" in kinds else ()
        redactor = Redactor.of(
            replace(settings, kinds=tuple(kinds), excluded=labels, spared=spared)
        )
        redactor.check_finds_all()
        if (reason := obstacle("text")) and findings.WEAK_COVER in (chosen or ()):
            missing["text under weak covers"] = reason
        return cls(redactor, chosen, excluded, missing, not reason)

    def wants(self, kind: str) -> bool:
        is_users = kind not in OWN_KINDS and kind not in exceptions.built_in_labels()
        return kind not in self.excluded and (self.only is None or kind in self.only or is_users)
