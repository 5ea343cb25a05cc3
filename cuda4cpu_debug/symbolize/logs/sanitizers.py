"""The reports of AddressSanitizer, LeakSanitizer, UBSan and ThreadSanitizer, from GCC and clang."""

import re

from ...findings import Kind, Memory, Severity
from . import runtime
from .calls import split_address
from .draft import Draft, Openers, Rules, Section, State
from .runtime import HEX, Match

_SIZE = r"\d{1,19}"
_LOCATED = r"is located \d+ bytes [a-z ]{5,15}"
_UBSAN = "UndefinedBehaviorSanitizer"

# The first that is found in a report's title gives its kind.
_KINDS = {
    r"stack-overflow": Kind.STACK_OVERFLOW,
    r"use-after-(?:free|return|scope)": Kind.USE_AFTER_FREE,
    r"data race|race on": Kind.RACE,
    r"lock-order-inversion|double lock": Kind.DEADLOCK,
    r"misaligned": Kind.MISALIGNED,
    r"thread leak": Kind.LEAK,
    r"double-free|attempting|mismatch|overlap|allocation|of memory|mutex|-param": Kind.API_ERROR,
    r"(?:buffer|container|object)-(?:over|under)flow|poison|unknown-crash|SEGV|BUS"
    r"|out of bounds|insufficient space": Kind.OUT_OF_BOUNDS,
}

OPENERS = Openers()
_COMMON = Rules(runtime.CONTEXT)
_MEMORY = Rules(_COMMON)
_LEAK = Rules()
_UNDEFINED = Rules(_COMMON)
_THREADS = Rules(_COMMON)


def _kind(title: str) -> Kind:
    found = (kind for pattern, kind in _KINDS.items() if re.search(pattern, title))
    return next(found, Kind.UNDEFINED_BEHAVIOR)


@_COMMON.on(r"SUMMARY: \w+Sanitizer: (.*)")
def _(draft: Draft, match: Match) -> None:
    draft.state = State.SUFFICIENT
    # ThreadSanitizer's frames have only the file name of a module. This line has its path.
    _, address = split_address(re.sub(r"\) in .*", ")", match[1]))
    if address and not draft.program:
        draft.program = address.module


_COMMON.skip(r"^ABORTING$", then=State.SUFFICIENT)  # without ASan, our lines follow


# AddressSanitizer, and the signals that any sanitizer catches.


@OPENERS.on(r"ERROR: ((?:Address|Leak|Thread|UndefinedBehavior)Sanitizer): (?!detected mem)(.+)")
def _(match: Match) -> Draft:
    title = re.split(rf" on (?:unknown |address |{HEX})|: | \(pc ", match[2])[0]
    draft = Draft(match[1], _MEMORY, _kind(title), title)
    if address := re.search(rf"(?:on|address|-ed:) ({HEX})", match[2]):
        draft.address = int(address[1], 16)
    if pc := re.search(rf"\bpc ({HEX})", match[2]):
        draft.pc = int(pc[1], 16)
    draft.start("free" if re.search("free|dealloc|delete", title) else "fault")
    return draft


# The shadow bytes and their legend come first, as they are most of a report.
_MEMORY.skip(r"Right alloca redzone: +cb$", then=State.SUFFICIENT)
_MEMORY.skip(r":(?:[ \[\]][0-9a-f]{2}){16}\]?$")
_MEMORY.skip(r":(?: +(?:00|f[1-9a-e]|ac|bb|c[ac])| 01 02 03 04 05 06 07)$")


@_MEMORY.on(rf"\b(READ|WRITE) of size ({_SIZE}) at {HEX}|caused by a (READ|WRITE) memory access")
def _(draft: Draft, match: Match) -> None:
    draft.sections[0].role = (match[1] or match[3]).lower()
    draft.size = int(match[2] or 0)


@_MEMORY.on(rf"{_LOCATED} ({_SIZE})-byte region \[({HEX}),")
def _(draft: Draft, match: Match) -> None:
    draft.place("heap", "", int(match[1]), int(match[2], 16))


@_MEMORY.on(rf"{_LOCATED} global variable '([^']*)' defined in .* \(({HEX})\) of size ({_SIZE})")
def _(draft: Draft, match: Match) -> None:
    draft.place("global", match[1], int(match[3]), int(match[2], 16))


@_MEMORY.on(rf"\[({_SIZE}), ({_SIZE})\) '([^']*)'[\w ()]* <== Memory access at offset ({_SIZE})")
def _(draft: Draft, match: Match) -> None:
    start, end, offset = int(match[1]), int(match[2]), int(match[4])
    draft.memory = Memory("stack", match[3], end - start, offset - start)


@_MEMORY.on(r"(?:(freed|allocated) by thread|created by) T\d+.{0,80} here:$")
def _(draft: Draft, match: Match) -> None:
    role = {"freed": "free", "allocated": "allocation", None: "creation"}[match[1]]
    draft.start(role, "earlier" if role == draft.sections[0].role else "")


@_MEMORY.on(r"is located in stack of thread T\d+.* in frame$")
def _(draft: Draft, _: Match) -> None:
    draft.start("declaration")


_MEMORY.skip(r"Shadow bytes around the buggy address:$", then=State.UNFINISHED)
_MEMORY.skip(
    r"Shadow byte legend ",
    r"This frame has \d+ object|\[\d+, \d+\) '",
    r"HINT: this may be a false positive|\(longjmp and C\+\+ exceptions",
    r"is located in stack of thread T\d+|is a wild pointer",
    r"Hint: address points to the zero page|Sanitizer can not provide additional info",
    r"^Register values:$|\br\w+ = 0x[0-9a-f]{16} +r\w+ = ",
    r"<empty stack>$",
    r"identifies the code that \*accessed\*|To identify the code that \*poisoned\*",
)


@_MEMORY.on(r"^(?:HINT|Hint): (.+)")
def _(draft: Draft, match: Match) -> None:
    draft.note(match[1])


# LeakSanitizer.


@OPENERS.on(rf"\b(Direct|Indirect) leak of ({_SIZE}) byte\(s\) in ({_SIZE}) object\(s\) allocated")
def _(match: Match) -> Draft:
    draft = Draft("LeakSanitizer", _LEAK, Kind.LEAK, f"{match[1].lower()} leak")
    draft.leaked(int(match[2]), int(match[3]))
    return draft


_LEAK.skip(r"^$", then=State.FINISHED)


# UBSan. Our line comes before its report, which has no last line of its own with GCC.


@OPENERS.on(runtime.BELOW)
def _(match: Match) -> Draft:
    draft = Draft(_UBSAN, _UNDEFINED)
    runtime.read_context(draft, match)
    return draft


@OPENERS.on(rf"^(?=.*: runtime error: ){runtime.LEAD}(.{{1,4096}}?): runtime error: (.+)")
def _(match: Match) -> Draft | None:
    _, where, text = match.groups()
    place = Section("fault")
    if position := re.fullmatch(r"(.+?):(\d{1,9})(?::(\d{1,9}))?", where):
        place.file, place.line, place.column = position[1], int(position[2]), int(position[3] or 0)
    elif not re.search(rf"<unknown>$|\+{HEX}\)", where):
        return None
    return Draft(
        _UBSAN, _UNDEFINED, _kind(text), "", text, state=State.SUFFICIENT, sections=[place]
    )


_UNDEFINED.skip(rf"{HEX}: note: pointer points here$")


@_UNDEFINED.on(rf"(?:{HEX}|:\d+): note: (.+)")
def _(draft: Draft, match: Match) -> None:
    draft.note(match[1])


_UNDEFINED.skip(r"(?: +[0-9a-f]{2}){16}$", r" [~ ]{0,99}\^~*$", r"<memory cannot be printed>$")


# ThreadSanitizer.


@OPENERS.on(r"WARNING: ThreadSanitizer: (.+) \(pid=(\d{1,10})\)$")
def _(match: Match) -> Draft:
    kind = _kind(match[1])
    severity = Severity.WARNING if kind is Kind.LEAK else Severity.ERROR
    draft = Draft("ThreadSanitizer", _THREADS, kind, match[1], "", severity, pid=int(match[2]))
    draft.start("fault")
    return draft


@_THREADS.on(rf"(?i)(previous )?(atomic )?(read|write) of size ({_SIZE}) at ({HEX}) by (.+):$")
def _(draft: Draft, match: Match) -> None:
    if not match[1]:
        draft.sections.clear()
        draft.size, draft.address = int(match[4]), int(match[5], 16)
    role = "atomic" if match[2] else match[3].lower()
    draft.start(role, f"{'earlier, ' if match[1] else ''}by {match[6]}")


@_THREADS.on(rf"Location is heap block of size ({_SIZE}) at ({HEX}) allocated by")
def _(draft: Draft, match: Match) -> None:
    draft.place("heap", "", int(match[1]), int(match[2], 16))
    draft.start("allocation")


@_THREADS.on(rf"Location is global '(.*)' of size ({_SIZE}) at ({HEX})")
def _(draft: Draft, match: Match) -> None:
    if int(match[2]):  # 0 when the report is not symbolized
        draft.place("global", match[1], int(match[2]), int(match[3], 16))


@_THREADS.on(r"\b((?:Thread T|Mutex M)\d+) .{0,99}(created|acquired).{0,99}:$")
def _(draft: Draft, match: Match) -> None:
    if match[2] == "created":
        draft.start("creation", match[1][0].lower() + match[1][1:])
    else:
        draft.start("lock", match[0].removesuffix(":").replace(" here", ""))


@_THREADS.on(r"As if synchronized via sleep:$")
def _(draft: Draft, _: Match) -> None:
    draft.start("wait", "in a sleep, which orders nothing")


@_THREADS.on(r"(?:Location is |Cycle in lock order graph: |Hint: use TSAN|And \d+ more similar).*")
def _(draft: Draft, match: Match) -> None:
    draft.note(match[0])


_THREADS.skip(r"(?<!=)={18}$", then=State.FINISHED)
_THREADS.skip(r"\[failed to restore the stack\]$")
