"""An audit's result, and the forms that it is written in."""

import csv
import io
import json
from dataclasses import asdict

from unsee.audit.metrics import bounds
from unsee.audit.reporting.examples import Predictions
from unsee.audit.reporting.findings import Findings
from unsee.audit.reporting.verdict import Conclusion

VERSION = 1


def as_text(cell: str) -> str:
    """A spreadsheet would run a name that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


class Report:
    """What an audit found. Make one with `run`."""

    def __init__(
        self, _findings: Findings, _conclusion: Conclusion, _predictions: Predictions
    ) -> None:
        self._findings, self._conclusion, self._predictions = _findings, _conclusion, _predictions

    @property
    def verdict(self) -> str:
        """One of "leaks", "no leak found" and "inconclusive"."""
        return self._conclusion.verdict

    @property
    def passed(self) -> bool | None:
        """Whether the gate `max_accuracy` was passed, or None if there was none."""
        return self._conclusion.passed

    @property
    def best_accuracy(self) -> float:
        """The best balanced accuracy of any attacker at telling whether the secret was there."""
        return self._findings.best.accuracy

    @property
    def tv_lower_bound(self) -> float:
        """The total variation between the classes' outputs is at least this, at 95% confidence."""
        return self._findings.tv_lower_bound

    @property
    def tv_proved_bound(self) -> float | None:
        """The most that it can be, from the certificate of a channel trained with `prove`."""
        return self._findings.tv_proved_bound

    def __str__(self) -> str:
        lines = [f"Verdict on {self._findings.subject}: {self.verdict}.", *self._conclusion.summary]
        return "\n".join(lines + [f"Warning: {warning}" for warning in self._findings.warnings])

    def to_json(self) -> str:
        """Every number. docs/reference/audit.md lists the fields."""
        head = {
            "format": "unsee-audit",
            "version": VERSION,
            "verdict": self.verdict,
            "best_accuracy": self.best_accuracy,
            "tv_lower_bound": self.tv_lower_bound,
            "confidence": 1 - bounds.ALPHA,
        }
        return json.dumps(head | asdict(self._conclusion) | asdict(self._findings), indent=2)

    def to_csv(self) -> str:
        """Each test picture's class and scores. A score above zero is a guess of "private"."""
        predictions, text = self._predictions, io.StringIO()
        table = csv.writer(text)
        table.writerow(["file", "class", *map(as_text, predictions.scores)])
        for index in sorted(range(len(predictions.names)), key=predictions.names.__getitem__):
            words = predictions.names[index], predictions.classes[predictions.labels[index]]
            numbers = (f"{scores[index]:.6g}" for scores in predictions.scores.values())
            table.writerow([*map(as_text, words), *numbers])
        return text.getvalue()

    def to_html(self, *, show_originals: bool = False) -> str:
        """One self-contained page. Originals, and outputs that are as good, are left out of it."""
        from unsee.audit.reporting import page  # Matplotlib is slow to load

        return page.rendered(
            self._findings, self._conclusion, self._predictions, self.tv_lower_bound, show_originals
        )
