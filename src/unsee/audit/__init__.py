"""Attack a filter, unsee's or anyone's, and measure what it leaks. docs/auditing.md explains it."""

from unsee import extras

extras.check_train("an audit")

from unsee.audit.external import command, outputs  # noqa: E402
from unsee.audit.report import Report  # noqa: E402
from unsee.audit.rivals import baseline  # noqa: E402
from unsee.audit.runner import run  # noqa: E402
from unsee.sets.picture_set import PictureSet  # noqa: E402

__all__ = ["PictureSet", "Report", "baseline", "command", "outputs", "run"]
