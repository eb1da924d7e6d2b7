"""An audit's result, and the forms that it is written in."""

import csv
import io
import json
from dataclasses import asdict

from unsee.audit.metrics import bounds
from unsee.audit.reporting.examples import Exhibits
from unsee.audit.reporting.findings import Findings
from unsee.audit.reporting.verdict import Judgement

VERSION = 1


def as_text(cell: str) -> str:
    """A spreadsheet would run a name that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


class Report:
    """What an audit found. Make one with `run`."""

    def __init__(self, _findings: Findings, _judgement: Judgement, _exhibits: Exhibits) -> None:
        self._findings, self._judgement, self._exhibits = _findings, _judgement, _exhibits

    @property
    def verdict(self) -> str:
        """One of "leaks", "no leak found" and "inconclusive"."""
        return self._judgement.verdict

    @property
    def passed(self) -> bool | None:
        """Whether the gate `max_accuracy` was passed, or None if there was none."""
        return self._judgement.passed

    @property
    def best_accuracy(self) -> float:
        """The best balanced accuracy of any attacker at telling whether the secret was there."""
        return self._findings.best.accuracy

    @property
    def tv_lower_bound(self) -> float:
        """The total variation between the classes' outputs is at least this, at 95% confidence."""
        return self._findings.tv_lower_bound

    def __str__(self) -> str:
        lines = [f"Verdict on {self._findings.subject}: {self.verdict}.", *self._judgement.summary]
        return "\n".join(lines + [f"Warning: {warning}" for warning in self._findings.warnings])

    def to_json(self) -> str:
        """Every number. docs/auditing.md lists the fields."""
        head = {
            "format": "unsee-audit",
            "version": VERSION,
            "verdict": self.verdict,
            "best_accuracy": self.best_accuracy,
            "tv_lower_bound": self.tv_lower_bound,
            "confidence": 1 - bounds.ALPHA,
        }
        return json.dumps(head | asdict(self._judgement) | asdict(self._findings), indent=2)

    def to_csv(self) -> str:
        """Each test picture's class and scores. A score above zero is a guess of "private"."""
        exhibits, text = self._exhibits, io.StringIO()
        table = csv.writer(text)
        table.writerow(["file", "class", *map(as_text, exhibits.scores)])
        for index in sorted(range(len(exhibits.names)), key=exhibits.names.__getitem__):
            words = exhibits.names[index], exhibits.classes[exhibits.labels[index]]
            numbers = (f"{scores[index]:.6g}" for scores in exhibits.scores.values())
            table.writerow([*map(as_text, words), *numbers])
        return text.getvalue()

    def to_html(self, *, show_originals: bool = False) -> str:
        """One self-contained page. Originals, and outputs that are as good, are left out of it."""
        from unsee.audit.reporting import page  # Matplotlib is slow to load

        return page.rendered(
            self._findings, self._judgement, self._exhibits, self.tv_lower_bound, show_originals
        )
