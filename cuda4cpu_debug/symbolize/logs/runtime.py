"""What our own runtime writes: its lines in other tools' reports, and its crash report.

They come from runtime/sanitize/.
"""

import re

from ...findings import Index, Kind, Launch
from .draft import Draft, Openers, Rules, Section, State

Match = re.Match[str]

TOOL = "cuda4cpu"

# Before a path that opens a report. Only an absolute one shows where other text ends.
LEAD = r"(?P<lead>(?!/).{0,200}? (?=/)|)"
HEX = r"0x[0-9a-f]{1,16}"
INDEX = r"\(\d{1,10}, \d{1,10}, \d{1,10}\)"
THREAD = rf"thread (?P<thread>{INDEX}) of block (?P<block>{INDEX})"
_SIZE = r"\d{1,10}|\(\d{1,10}(?:, \d{1,10}){1,2}\)"
LAUNCH = (
    rf"(?P<kernel>\S.*?)<<<(?P<grid>{_SIZE}), (?P<threads>{_SIZE})(?:, (?P<shared>\d{{1,19}}))?>>>"
)
LAUNCH_SITE = r"launched from (?:(?P<caller>[^/,]*(?:<.*>)?), )?(?P<file>.+):(?P<line>\d{1,9})"
_CONTEXT = rf"{THREAD} of {LAUNCH}(?:, {LAUNCH_SITE})?$"
OBJECT = (
    r"(?:a block from )?(?P<name>[^()]+) \((?P<size>\d{1,19}) bytes? of (?P<space>[\w -]+) memory "
    rf"at (?P<start>{HEX})\)"
)

CONTEXT = Rules()
CRASH = Rules(CONTEXT)
OPENERS = Openers()


def index(text: str) -> Index:
    """`(4, 2, 1)` or `4` as three numbers."""
    x, y, z, *_ = *map(int, re.findall(r"\d+", text)), 1, 1
    return x, y, z


def read_launch(draft: Draft, match: Match) -> None:
    """Takes the groups of LAUNCH."""
    draft.kernel = match["kernel"]
    draft.launch = Launch(index(match["grid"]), index(match["threads"]), int(match["shared"] or 0))


def read_launch_site(draft: Draft, match: Match) -> None:
    """Takes the groups of LAUNCH_SITE."""
    draft.launch_site = Section(
        "launch", file=match["file"], line=int(match["line"]), function=match["caller"] or ""
    )


def read_context(draft: Draft, match: Match) -> None:
    """Takes the CUDA thread, which is that of the report's first section, and its launch."""
    read_launch(draft, match)
    if match["file"]:
        read_launch_site(draft, match)
    first = draft.sections[0] if draft.sections else draft.start("fault")
    first.thread, first.block = index(match["thread"]), index(match["block"])


def read_object(draft: Draft, match: Match) -> None:
    """Takes the groups of OBJECT. The runtime knows better than the tool what the memory is."""
    draft.memory = None
    draft.place(match["space"], match["name"], int(match["size"]), int(match["start"], 16))


BELOW = rf"cuda4cpu: the error below is in {_CONTEXT}"
CONTEXT.on(rf"cuda4cpu: the error above is in {_CONTEXT}")(read_context)
CONTEXT.on(rf"cuda4cpu: {HEX} is \d+ bytes? (?:before|inside|after) {OBJECT}$")(read_object)


@CONTEXT.on(r"cuda4cpu: the kernel is in (.+?)(?: \(BuildId: ([0-9a-f]+)\))?$")
def _(draft: Draft, match: Match) -> None:
    draft.program, draft.build_id = match[1], match[2] or ""
    if draft.state is State.AWAITS_THREAD:
        draft.state = State.FINISHED


@CONTEXT.on(r"cuda4cpu: help: (.+)")
def _(draft: Draft, match: Match) -> None:
    draft.help = match[1]


@OPENERS.on(
    rf"cuda4cpu: error: ([a-z ()-]+?)(?: on an? (read|write|call|access) at ({HEX}))? in {_CONTEXT}"
)
def _(match: Match) -> Draft:
    title, role, address = match[1], match[2], match[3]
    is_access = title.startswith(("segmentation", "bus")) and role != "call"
    kind = Kind.OUT_OF_BOUNDS if is_access else Kind.UNDEFINED_BEHAVIOR
    if title == "stack overflow":
        kind = Kind.STACK_OVERFLOW
    elif title.startswith("breakpoint"):
        kind = Kind.ASSERT
    draft = Draft(TOOL, CRASH, kind, title, address=int(address, 16) if address else None)
    if role == "call":
        draft.message, role = f"{title}: call through the bad function pointer {address}", None
    draft.start(role or "fault")
    read_context(draft, match)
    return draft


@CRASH.on(r"cuda4cpu: which was allocated at:$")
def _(draft: Draft, _: Match) -> None:
    draft.start("allocation")


CRASH.skip(r"cuda4cpu: for source lines, ", then=State.FINISHED)
