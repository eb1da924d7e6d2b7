"""Say what a file still gives away, whoever redacted it."""

import json
import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from unsee.batch.inputs import CLIPBOARD, for_scan
from unsee.batch.job_list import JobList
from unsee.batch.jobs import Outcome
from unsee.check import findings
from unsee.check.examination import Checked, Checking
from unsee.check.findings import Finding, Report
from unsee.check.scope import DEFAULT_KINDS, Scope
from unsee.cli import options, report
from unsee.cli.progress import working
from unsee.io.video.containers import clock

_VERSION = 1
_MOST_PLACES = 6


def _place(one: Finding, is_pdf: bool) -> str:
    words = [one.place] * bool(one.place)
    if one.polygon:
        xs, ys = ([round(value) for value in axis] for axis in zip(*one.polygon, strict=True))
        words.append(f"{max(xs) - min(xs) + 1}x{max(ys) - min(ys) + 1} at ({min(xs)}, {min(ys)})")
    if one.seconds is not None:
        words.append(f"at {clock(one.seconds)}")
    elif is_pdf and one.frame is not None:
        words.append(f"{'pt ' * bool(one.polygon)}on page {one.frame + 1}")
    elif one.frame:
        words.append(f"in frame {one.frame}")
    return " ".join(words)


def _by_kind(found: list[Finding], is_pdf: bool, prefix: str = "") -> Iterator[str]:
    for kind in dict.fromkeys(one.kind for one in found):
        places = [place for one in found if one.kind == kind and (place := _place(one, is_pdf))]
        places[_MOST_PLACES:] = [f"{len(places) - _MOST_PLACES} more"] * (
            len(places) > _MOST_PLACES
        )
        yield f"  {prefix}{kind}{': ' * bool(places)}{'; '.join(places)}"


def _lines(name: str, own: Report) -> Iterator[str]:
    state = [report.counted(len(own.findings), "finding")] * bool(own.findings)
    state += [f"NOT EXAMINED{' in full' * bool(state)}: {own.failure}"] * bool(own.failure)
    yield f"{name}: {', '.join(state) or 'nothing found'}"
    yield from _by_kind(own.findings, own.is_pdf)
    yield from _by_kind(own.warnings, own.is_pdf, "warning, ")


def _entry(name: str, own: Report) -> dict[str, Any]:
    def rows(found: list[Finding]) -> list[dict[str, Any]]:
        return [{k: v for k, v in asdict(one).items() if v not in (None, "")} for one in found]

    entry = {"file": name, "findings": rows(own.findings), "warnings": rows(own.warnings)}
    return entry | ({"error": own.failure} if own.failure else {})


def _report(outcome: Outcome) -> Report:
    return outcome.report if isinstance(outcome, Checked) else Report(failure=outcome.reason)


@dataclass
class _Totals:
    """In files."""

    found: Counter[str] = field(default_factory=Counter)
    warned: Counter[str] = field(default_factory=Counter)
    files: int = 0
    with_any: int = 0
    left: int = 0

    def add(self, own: Report) -> None:
        self.found.update(dict.fromkeys((one.kind for one in own.findings), 1))
        self.warned.update(dict.fromkeys((one.kind for one in own.warnings), 1))
        self.files, self.with_any = self.files + 1, self.with_any + bool(own.findings)
        self.left += bool(own.failure)

    def lines(self) -> Iterator[str]:
        if self.found:
            files = report.counted(self.files, "file")
            yield f"Found in {self.with_any} of {files}: {', '.join(self.found)}."
        else:
            yield f"Found: nothing, in {report.counted(self.files - self.left, 'file')}."
        if self.warned:
            yield f"Warnings, which do not change the status: {', '.join(self.warned)}."
        if findings.PIXELATED in self.warned or findings.BLURRED in self.warned:
            yield "Pixelation and blur can be undone. unsee's own fills only imitate their look."
        if self.left:
            yield f"Not examined: {report.counted(self.left, 'file')}."


def _looked_for(scope: Scope) -> Iterator[str]:
    if scope.only is None:
        own = ["weak covers" + " over codes" * (not scope.can_read)] * scope.wants(
            findings.WEAK_COVER
        )
        kinds = [kind.description for kind in scope.redactor.searches]
        yield f"Looked for: {'; '.join([*kinds, *own, 'metadata and parts that are not shown'])}."
    else:
        yield f"Looked for: {', '.join(sorted(scope.only))}. Nothing else."
    if left := [*scope.redactor.excluded, *sorted(scope.excluded)]:
        yield f"Left on purpose: {', '.join(left)}."
    if count := len(scope.redactor.settings.spared):
        yield f"Left on purpose: the words of your {report.counted(count, 'exception')}."
    for name, reason in scope.missing.items():
        yield f"COULD NOT look for {name}: {reason}."
    if scope.missing:
        yield "So the status cannot be 0. To check without that, choose with --kinds or --only."


def declare(parser: ArgumentParser) -> None:
    options.add_search(parser)
    kinds = parser._option_string_actions["--kinds"]
    kinds.help = f"from the list below; may be repeated (default: {','.join(DEFAULT_KINDS)})"
    parser._option_string_actions["--filter"].help = "a taught filter file; may be repeated"
    parser.add_argument(
        "--only",
        action="append",
        metavar="FINDING,...",
        help="count only these findings, such as credential,location; may be repeated",
    )
    options.add_password(parser)
    parser.add_argument("--json", action="store_true", dest="as_json", help="print JSON")
    parser.epilog = (
        "The status is 1 if something was found, and 2 if a file could not be examined, or if"
        " nothing was found and a kind could not run."
    )


def run(
    *,
    inputs: list[str],
    clipboard: bool,
    files_from: list[str],
    only: list[str] | None,
    password_file: Path | None,
    as_json: bool,
    **given: Any,
) -> int:
    listed = options.listed(inputs, files_from, clipboard)
    given["kinds"] = DEFAULT_KINDS if given["kinds"] is None else given["kinds"]
    scope = Scope.of(options.settings(given), None if only is None else ",".join(only))
    scope = replace(scope, password=options.password(password_file))
    totals, entries = _Totals(), []
    with closing(JobList([CLIPBOARD] if clipboard else for_scan(inputs, listed or ()))) as todo:
        for outcome in working(Checking(scope), todo.unguarded(), len(todo)):
            totals.add(own := _report(outcome))
            entries += [_entry(outcome.job.name, own)] if as_json else []
            for line in _lines(outcome.job.name, own):
                print(
                    report.printable(line), file=sys.stderr if as_json else sys.stdout, flush=True
                )
    if as_json:
        whole = {"version": _VERSION, "kinds": scope.redactor.names, "not_run": scope.missing}
        print(json.dumps(whole | {"files": entries}, indent=1), flush=True)
    report.close(
        _looked_for(scope),
        totals.lines(),
        report.filters_warnings(scope.redactor),
        "A secret can be missed. Finding nothing does not mean that nothing is there.",
    )
    if totals.left or not totals.files or (scope.missing and not totals.with_any):
        return 2
    return int(totals.with_any > 0)
