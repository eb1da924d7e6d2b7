"""The report as one HTML file, with its pictures inside it."""

import base64
from io import BytesIO

import jinja2
import matplotlib
import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from sklearn.metrics import roc_auc_score, roc_curve

from unsee.audit.reporting.examples import Example, Predictions
from unsee.audit.reporting.findings import RELEASES, Findings, each_best
from unsee.audit.reporting.verdict import Conclusion
from unsee.core.arrays import Array
from unsee.io.pictures import pillow


def _inline(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def _picture(rgb: Array) -> str:
    return _inline(pillow.saved([Image.fromarray(rgb)], "PNG"), "png")


def _heat(example: Example, is_shown: bool) -> str:
    colours = matplotlib.colormaps["inferno"](example.attention)[..., :3] * 255
    if is_shown:
        colours = 0.7 * colours + 0.3 * example.output.mean(2, keepdims=True)
    return _picture(colours.astype(np.uint8))


def _curves(predictions: Predictions) -> str:
    """The second plot shows whether an attacker is sure of a few pictures."""
    figure = Figure(figsize=(9, 4.2), layout="constrained")
    plain, close = figure.subplots(1, 2)
    least = 0.5 / max(np.bincount(predictions.labels))
    for name, scores in predictions.scores.items():
        false, true, _ = roc_curve(predictions.labels, scores)
        label = f" {name} (area {roc_auc_score(predictions.labels, scores):.3f})"
        plain.plot(false, true, label=label.replace("$", r"\$"))
        close.loglog(false.clip(least), true.clip(least))
    for axes, title in ((plain, "All thresholds"), (close, "Few false alarms (log scale)")):
        axes.plot([least, 1], [least, 1], ":", color="grey")
        axes.set(title=title, xlabel="False alarms", ylabel="Secrets noticed")
    plain.legend(loc="lower right", fontsize="small")
    drawing = BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "unsee"}):
        figure.savefig(
            drawing, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    return _inline(drawing.getvalue(), "svg+xml")


def rendered(
    findings: Findings,
    conclusion: Conclusion,
    predictions: Predictions,
    tv: float,
    show_originals: bool,
) -> str:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("unsee.audit.reporting", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"picture": _picture, "heat": _heat, "percent": "{:.1%}".format}
    pages.filters |= {"each_best": each_best}
    return pages.get_template("page.html").render(
        found=findings,
        conclusion=conclusion,
        predictions=predictions,
        tv=tv,
        releases=RELEASES,
        curves=_curves(predictions),
        show_originals=show_originals,
    )
