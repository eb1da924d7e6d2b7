"""Everything that decides a run's outputs, in a form that can be compared and sent to a worker."""

import hashlib
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path

import unsee
from unsee.filters import networks
from unsee.filters.redactor import Redactor
from unsee.media import files
from unsee.media.datasets.records import Settings
from unsee.media.saved_regions import SavedRegions
from unsee.media.work import Hiding


@dataclass(frozen=True, repr=False)
class Recipe:
    kinds: tuple[str, ...]
    fill: str | None
    threshold: float | None
    filters: tuple[Path, ...]
    patterns: tuple[str, ...]
    key: bytes
    secret_value: str | None
    seed: int | None
    regions: tuple[Path, ...]
    quality: str
    mute: bool
    device: str
    keeps_regions: bool = field(kw_only=True)

    def settings(self) -> Settings:
        """Files count by their content, and a filter also by its name, which names its regions."""
        same = replace(self, filters=(), regions=(), keeps_regions=False)
        contents = [(path.stem, files.sha256(path)) for path in self.filters]
        contents += [("", files.sha256(path)) for path in self.regions]
        told = ascii((unsee.__version__, astuple(same), contents))
        return Settings(hashlib.sha256(told.encode()).hexdigest(), bool(self.regions))

    def work(self, *, overwrite: bool) -> Hiding:
        """For a worker, which may be repeating the task of one that died."""
        networks.use(self.device)
        kinds, patterns = self.kinds or None, self.patterns or None
        redactor = Redactor.of(kinds, self.fill, self.threshold, self.filters, patterns)
        redactor = replace(redactor.with_noise(self.secret_value, self.seed), key=self.key)
        saved = SavedRegions(self.regions) if self.regions else None
        return Hiding(redactor, saved, overwrite, self.quality, self.mute, self.keeps_regions, True)
