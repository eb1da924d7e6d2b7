"""Attack a filter, unsee's or anyone's, and measure what it leaks."""

from unsee.core import extras

extras.check_train("an audit")

from unsee.audit.reporting.report import Report  # noqa: E402
from unsee.audit.runner import run  # noqa: E402
from unsee.audit.subjects.baselines import baseline  # noqa: E402
from unsee.audit.subjects.external import command, outputs  # noqa: E402
from unsee.data.picture_set import PictureSet  # noqa: E402

__all__ = ["PictureSet", "Report", "baseline", "command", "outputs", "run"]
