"""What a run's closing summary says, added up as the files are done."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from tempfile import SpooledTemporaryFile

from unsee.batch.jobs import Outcome
from unsee.cli import options, report
from unsee.detectors.registry import DECOY
from unsee.pipeline.redactor import Redactor


@dataclass
class Totals:
    redactor: Redactor
    found: Counter[str] = field(default_factory=Counter)
    """By the regions' kinds."""
    examined: int = 0
    with_any: int = 0
    skipped: int = 0
    failed: int = 0
    left: int = 0
    clips: int = 0
    pdfs: int = 0
    not_asked_for: Counter[str] = field(default_factory=Counter)
    """Files in folders, by the word for --include that takes them."""
    copied: int = 0
    kept: Counter[str] = field(default_factory=Counter)
    """The outputs that have each group of metadata."""
    sounds: int = 0
    has_frames: bool = False
    has_empty: bool = False
    squares: Counter[int] = field(default_factory=Counter)
    """The pictures that are square, by their side."""

    def __post_init__(self) -> None:
        self._reasons = SpooledTemporaryFile(2**20, "w+", encoding="utf-8")  # noqa: SIM115

    def add(self, outcome: Outcome) -> None:
        if outcome.is_skipped:
            self.skipped += 1
        elif outcome.is_copied:
            self.copied += 1
        elif outcome.size is None:
            self.left, self.failed = self.left + 1, self.failed + outcome.failed
            self.not_asked_for.update(filter(None, [outcome.needs]))
            line = f"  {outcome.job.name}: {'FAILED, ' * outcome.failed}{outcome.reason}"
            print(report.printable(line), file=self._reasons)
        else:
            self.examined, self.with_any = self.examined + 1, self.with_any + bool(outcome.counted)
            self.found.update(region.kind for region in outcome.counted)
            self.clips += outcome.clip is not None
            self.kept.update(outcome.kept)
            self.pdfs += outcome.is_pdf
            self.sounds += outcome.clip.sounds if outcome.clip else 0
            self.has_frames |= outcome.frames > 1
            self.has_empty |= all(region.kind == DECOY for region in outcome.counted)
            self.squares[outcome.size[0]] += outcome.size[0] == outcome.size[1]

    @property
    def noun(self) -> str:
        counts = {
            "picture": self.examined - self.clips - self.pdfs,
            "clip": self.clips,
            "PDF": self.pdfs,
        }
        return next((noun for noun, count in counts.items() if count == self.examined), "file")

    def findings(self, verb: str) -> str:
        files = report.counted(self.examined, self.noun)
        if found := report.tally(self.found, self.redactor):
            return f"{verb}: {found}, in {self.with_any} of {files}."
        return f"{verb}: nothing, in {files}."

    def sound(self, verb: str) -> list[str]:
        tracks = report.counted(self.sounds, "track")
        return [f"Sound is not examined: {tracks} {verb}."] * bool(self.sounds)

    def left_out(self, heading: str) -> Iterator[str]:
        with self._reasons as reasons:
            if not self.left:
                yield "Not examined: no file was left out."
                return
            yield f"{heading}: {report.counted(self.left, 'file')}."
            reasons.seek(0)
            yield from (line.rstrip("\n") for line in reasons)
        for word, count in self.not_asked_for.items():
            files = report.counted(count, options.NOUNS[word])
            yield f"To take {files} too, give --include {word}."

    def metadata(self, wanted: tuple[str, ...]) -> list[str]:
        names = [*wanted, *(name for name in self.kept if name not in wanted)]
        parts = [f"{name} in {report.counted(self.kept[name], self.noun)}" for name in names]
        return [f"Metadata kept: {', '.join(parts)}."] * bool(parts and self.examined)

    def copies(self, globs: tuple[str, ...]) -> list[str]:
        files = report.counted(self.copied, "file") if self.copied else "no file fits --copy"
        return [f"Copied as they are, NOT examined: {files}."] * bool(globs)

    def caution(self) -> str:
        empty = "Finding nothing does not mean that nothing is there. " * self.has_empty
        return empty + report.caution(self.redactor)
