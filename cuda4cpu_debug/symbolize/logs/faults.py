"""The runtime's reports of barriers, deadlocks, assertions and traps (runtime/report/)."""

import re

from ...findings import Kind, Severity
from .draft import Draft, Openers, Rules, State
from .runtime import (
    INDEX,
    LAUNCH,
    LAUNCH_SITE,
    LEAD,
    THREAD,
    TOOL,
    Match,
    index,
    read_launch,
    read_launch_site,
)

_SITE = r"(?P<file>.{1,4096}?):(?P<line>\d{1,9})"

OPENERS = Openers()
_RULES = Rules()


@OPENERS.on(
    r"cuda4cpu: (warning|error): ((?:possible )?(divergent barrier|deadlock)) "
    rf"in {LAUNCH}, block (?P<at>{INDEX})$"
)
def _(match: Match) -> Draft:
    draft = Draft(TOOL, _RULES, Kind(match[3].replace(" ", "-")), match[2])
    draft.severity, draft.block = Severity(match[1]), index(match["at"])
    draft.start("")
    read_launch(draft, match)
    return draft


@OPENERS.on(rf"cuda4cpu: error: __trap\(\) at {_SITE} in {LAUNCH}, {THREAD}$")
def _(match: Match) -> Draft:
    draft = _failure(match, "__trap()")
    read_launch(draft, match)
    return draft


@OPENERS.on(
    rf"cuda4cpu: error: (?P<title>.{{1,200}}) at {_SITE} in {LAUNCH}, {THREAD} "
    rf"\[(?P<kind>{'|'.join(Kind)})\]$"
)
def _(match: Match) -> Draft:
    draft = _failure(match, match["title"], Kind(match["kind"]))
    read_launch(draft, match)
    return draft


@OPENERS.on(
    rf"^(?=.*: Assertion `){LEAD}{_SITE}: .*: {THREAD}: Assertion `(?P<condition>.*)` failed\.$"
)
def _(match: Match) -> Draft:
    return _failure(match, f"assertion `{match['condition']}` failed")


def _failure(match: Match, title: str, kind: Kind = Kind.ASSERT) -> Draft:
    draft = Draft(TOOL, _RULES, kind, title, state=State.SUFFICIENT)
    place = draft.start("fault")
    place.file, place.line = match["file"], int(match["line"])
    place.thread, place.block = index(match["thread"]), index(match["block"])
    return draft


@_RULES.on(rf"  (threads? (?P<first>{INDEX})[^:]*): (?P<doing>returned|waiting .*)$")
def _(draft: Draft, match: Match) -> None:
    site = re.search(
        rf"(?:barrier|function|loop|warp) at {_SITE}(?P<more>$| \(call.*| for the.*)", match[0]
    )
    if not site:
        draft.note(f"{match[1]}: {match['doing']}")
        return
    others = f"as one of {match[1]}" if match[1].startswith("threads") else ""
    place = draft.start("wait", ", ".join(filter(None, [others, site["more"].strip()])))
    place.file, place.line = site["file"], int(site["line"])
    place.thread, place.block = index(match["first"]), draft.block


_RULES.on(rf"  in {LAUNCH}$")(read_launch)
_RULES.on(rf"  {LAUNCH_SITE}$")(read_launch_site)


@_RULES.on(r"  help: (.+)")
def _(draft: Draft, match: Match) -> None:
    draft.help, draft.state = match[1], State.FINISHED
