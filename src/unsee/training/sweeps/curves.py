"""A sweep's results as a table, a plot and a page."""

import csv
import io
from dataclasses import astuple, dataclass, fields
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from unsee.audit.reporting.report import as_text
from unsee.core import files
from unsee.training.sweeps.plan import Point
from unsee.transforms.channel import rounded_up


@dataclass(frozen=True)
class Result:
    point: Point
    stem: Path
    """Of its files: the audit's .json and .html, the strip's .png, and a filter's .unsee."""
    audit: dict[str, Any] | None = None
    failure: str = ""

    @property
    def shortfalls(self) -> list[str]:
        """The budgets that were not reached, and whatever else gives `train` the status 1."""
        return self.audit["shortfalls"] if self.audit else []

    @property
    def cautions(self) -> list[str]:
        """What its best attacker's accuracy does not show."""
        if not self.audit:
            return []
        plain = ("Exposed:", "Content: they can read it")
        found = [line for line in self.audit["summary"] if line.startswith(plain)]
        return [*found, *self.audit["doubts"], *self.shortfalls]


@dataclass(frozen=True)
class Row:
    """These fields, under these names, are the table's columns and the JSON's keys."""

    method: str
    asked: str
    mse: float
    l1: float
    ssim: float
    accuracy: float
    lower: float
    upper: float
    attacker: str
    tv_lower_bound: float
    useful_accuracy: float | None
    verdict: str
    subject: str
    files: str
    tv_proved_bound: float | None

    @classmethod
    def of(cls, result: Result) -> "Row":
        audit = result.audit or {}
        best, cost = max(audit["presence"], key=lambda one: one["accuracy"]), audit["utility"]
        return cls(
            method=result.point.curve,
            asked=result.point.asked,
            **{name: cost[name] for name in ("mse", "l1", "ssim")},
            **{name: best[name] for name in ("accuracy", "lower", "upper", "attacker")},
            **{name: audit[name] for name in ("tv_lower_bound", "verdict", "subject")},
            useful_accuracy=cost["task"] and cost["task"]["retrained"],
            files=f"points/{result.stem.name}",
            tv_proved_bound=audit.get("tv_proved_bound"),
        )


def _csv(rows: list[Row]) -> bytes:
    table = csv.writer(text := io.StringIO())
    table.writerow(field.name for field in fields(Row))
    table.writerows([as_text(c) if isinstance(c, str) else c for c in astuple(row)] for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")


def _plot(rows: list[Row], unfiltered: float, flagged: list[Row]) -> bytes:
    has_task = rows[0].useful_accuracy is not None
    figure = Figure(figsize=(7.5 + 4.5 * has_task, 4.6), layout="constrained")
    [plots] = figure.subplots(1, 1 + has_task, squeeze=False)
    for index, (method, own) in enumerate(groupby(rows, lambda row: row.method)):
        curve = sorted(own, key=lambda row: row.mse)
        style = {"marker": "os^Dv"[index % 5], "color": f"C{index}"}
        mses, accuracies = [row.mse for row in curve], [100 * row.accuracy for row in curve]
        bars = [(100 * (r.accuracy - r.lower), 100 * (r.upper - r.accuracy)) for r in curve]
        label = " " + method.replace("$", r"\$")
        plots[0].errorbar(mses, accuracies, list(zip(*bars, strict=True)), label=label, **style)
        if has_task:
            plots[1].plot(mses, [100 * (row.useful_accuracy or 0) for row in curve], **style)
    if flagged:
        places = [row.mse for row in flagged], [100 * row.accuracy for row in flagged]
        plots[0].plot(*places, "o", markersize=14, fillstyle="none", color="red", label="warnings")
    plots[0].axhline(100 * unfiltered, color="grey", linestyle="--", label="no filter")
    plots[0].axhline(50, color="grey", linestyle=":", label="a coin")
    titles = ("The best attacker: lower is better", "The useful task, retrained: higher is better")
    for plot, title in zip(plots, titles, strict=False):
        plot.set(title=title, xlabel="MSE", ylabel="Balanced accuracy, %")
        plot.set_xlim(0, 1.1 * max(row.mse for row in rows) or None)
        plot.locator_params(axis="x", nbins=6)
    figure.legend(loc="outside right upper")
    figure.savefig(drawing := io.BytesIO(), format="png", dpi=110, metadata={"Software": None})
    return drawing.getvalue()


def write(folder: Path, results: list[Result], *, has_originals: bool) -> None:
    audits = [result.audit for result in results if result.audit]
    if not (points := [(Row.of(result), result.cautions) for result in results if result.audit]):
        return
    rows, flagged = [row for row, _ in points], [row for row, cautions in points if cautions]
    unfiltered = max(one["accuracy"] for one in audits[0]["controls"]["unfiltered"])
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("unsee.training.sweeps", "."), autoescape=True
    )
    pages.filters["rounded_up"] = rounded_up
    page = pages.get_template("page.html").render(
        points=points, failed=[r for r in results if r.failure], has_originals=has_originals
    )
    written = {
        "table.csv": _csv(rows),
        "curves.png": _plot(rows, unfiltered, flagged),
        "index.html": page.encode(errors="replace"),
    }
    for name, data in written.items():
        files.write(folder / name, data, overwrite=True)
