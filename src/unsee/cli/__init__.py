"""The `unsee` command. Each subcommand parses, calls the library and prints."""

import io
import signal
import sys
import warnings
from typing import Annotated

import cv2
import typer

import unsee
from unsee.cli import report
from unsee.cli.demo import demo
from unsee.cli.hide import hide
from unsee.cli.scan import scan

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # they print local variables, and so pixels
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (hide, scan, demo):
    app.command()(command)


def _version(is_asked: bool) -> None:
    if is_asked:
        print(f"unsee {unsee.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Take QR codes and barcodes out of pictures before anything else sees them."""


def main() -> None:
    sys.stderr = (
        sys.stderr or io.StringIO()
    )  # if it is closed, print falls back on the picture's pipe
    if hasattr(signal, "SIGPIPE"):  # or Typer gives status 1, which means that a code was found
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # The codecs' remarks on odd metadata name no file, and that metadata is dropped anyway.
    warnings.filterwarnings("ignore", module="PIL")
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        app(prog_name="unsee")
    except (unsee.UnseeError, OSError) as error:
        print(report.printable(f"unsee: {error}"), file=sys.stderr)
        sys.exit(2)
