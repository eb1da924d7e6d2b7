"""The `unsee` command. Each subcommand's module declares its arguments, and runs.

It is built on argparse because importing Typer takes longer than hiding a small photo does.
"""

import gc
import io
import signal
import sys
import warnings
from argparse import ArgumentParser

import cv2

import unsee
from unsee.cli import audit, demo, hide, live, report, scan, serve, sweep, train

_COMMANDS = {
    "hide": hide,
    "scan": scan,
    "live": live,
    "serve": serve,
    "train": train,
    "audit": audit,
    "sweep": sweep,
    "demo": demo,
}
_INTERRUPTED = 130


def parsers() -> tuple[ArgumentParser, dict[str, ArgumentParser]]:
    """The program's, and each command's."""
    # Abbreviated flags would break when a later release adds one that starts alike.
    parser = ArgumentParser(prog="unsee", description=unsee.__doc__, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"unsee {unsee.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, module in _COMMANDS.items():
        about = module.__doc__
        module.declare(commands.add_parser(name, help=about, description=about, allow_abbrev=False))
    return parser, commands.choices


def _run(words: list[str]) -> int:
    parser, commands = parsers()
    if not words or words[0] not in _COMMANDS:
        parser.parse_args(words)
        parser.print_help(sys.stderr)
        return 2
    # Options may stand between inputs, but that way of parsing mishandles "--".
    command = commands[words[0]]
    parse = command.parse_args if "--" in words else command.parse_intermixed_args
    status: int = _COMMANDS[words[0]].run(**vars(parse(words[1:])))
    return status


def main() -> None:
    gc.freeze()  # the libraries' objects need no collecting, now or on the way out
    sys.stderr = sys.stderr or io.StringIO()  # or print would fall back on the picture's pipe
    outlives_its_reader = sys.argv[1:2] in (["live"], ["serve"])
    if hasattr(signal, "SIGPIPE") and not outlives_its_reader:
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # The codecs' remarks on odd metadata name no file, and that metadata is dropped anyway.
    warnings.filterwarnings("ignore", module="PIL")
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    cv2.setNumThreads(0)  # the cores are busy with whole pictures, or with the networks
    try:
        sys.exit(_run(sys.argv[1:]))
    except (unsee.UnseeError, OSError) as error:
        print(report.printable(f"unsee: {error}"), file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        print("unsee: interrupted; the outputs that were written are whole", file=sys.stderr)
        sys.exit(_INTERRUPTED)
