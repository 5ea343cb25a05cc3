"""Makes a finding, in CUDA's terms, of a tool's report."""

import re
from dataclasses import replace

from ..findings import Finding, Kind, Location, Memory, Origin, count_of
from ..findings.wording import DYNAMIC_SHARED_HELP, NULL_PAGE, relation
from .logs import runtime
from .logs.draft import Draft, State
from .stacks import Stacks
from .symbolizer import Symbolizer

_ACCESSES = ("read", "write", "access")
_API_FUNCTION = re.compile(r"(?<![^ ])(?:cuda|hip)[A-Z]\w*(?=[<(]|$)")
_SPACES = {"Managed": "managed", "Host": "pinned", "": "device"}
_TITLES = {
    "SEGV": "segmentation fault",
    "BUS": "bus error",
    "FPE": "arithmetic trap",
    "ILL": "illegal instruction",
    "ABRT": "abort",
    "stack-overflow": "stack overflow",
    "attempting double-free": "double free",
    "attempting free": "free of an address that no allocation begins at",
    "Invalid read": "invalid access",
    "Invalid write": "invalid access",
}


def explain(draft: Draft, symbolizer: Symbolizer) -> tuple[Finding, list[str]]:
    """The finding, and the reasons for which some of its frames have no line."""
    assert draft.kind
    stacks = Stacks(draft, symbolizer)
    sections = [*draft.sections, *filter(None, [draft.launch_site])]
    locations = [stacks.location(section) for section in sections if section.role]
    locations[1:] = [each for each in locations[1:] if _tells_something(each)]
    allocator = _allocator(locations)
    memory = draft.memory
    if memory and not memory.name and allocator:
        space = next(space for word, space in _SPACES.items() if word in allocator)
        memory = replace(memory, space=space, name=allocator)
    message = draft.message or _message(draft, memory)
    if draft.kind is Kind.LEAK and allocator:
        message += f" by {allocator}"
    finding = Finding(draft.kind, draft.severity, message, locations, draft.kernel, draft.launch)
    finding.memory = memory
    finding.help = draft.help or _help(draft, memory)
    finding.notes = [*draft.notes, *stacks.problems]
    if draft.state is State.UNFINISHED:
        finding.notes.append("the report is cut short")
    if draft.tool != runtime.TOOL:
        finding.notes.append(f"reported by {draft.tool}{f': {draft.title}' * bool(draft.title)}")
    return finding, list(stacks.problems)


def _tells_something(location: Location) -> bool:
    if location.role == "creation":  # a worker's is no concern of the user
        return bool(location.file) and all(f.origin is not Origin.RUNTIME for f in location.stack)
    return bool(location.file or location.stack or location.detail)


def _allocator(locations: list[Location]) -> str:
    """The API function that the user called to allocate the memory."""
    name = ""
    for frame in (frame for at in locations if at.role == "allocation" for frame in at.stack):
        if frame.origin is Origin.USER:
            break
        if frame.origin is Origin.RUNTIME and (api := _API_FUNCTION.search(frame.function)):
            name = api[0]
    return name


def _message(draft: Draft, memory: Memory | None) -> str:
    title = _TITLES.get(draft.title, draft.title[:1].lower() + draft.title[1:])
    role = draft.sections[0].role
    if role == "free":
        title = re.sub(r" / delete.*", "", title)
    if draft.kind is Kind.RACE and memory:
        return f"{title} on byte {memory.offset} of {_describe(memory)}"
    if role not in _ACCESSES or draft.kind not in (Kind.OUT_OF_BOUNDS, Kind.USE_AFTER_FREE):
        return f"{title} of {_describe(memory)}" if memory and role == "free" else title
    access = f"{draft.size}-byte {role}" if draft.size else role
    if memory and draft.kind is Kind.USE_AFTER_FREE:
        end = "its scope has ended" if memory.space == "stack" else "it was freed"
        return f"{access} {_relation(memory, 0)} after {end}"
    if memory and draft.tool != runtime.TOOL and draft.title not in ("SEGV", "BUS"):
        return f"out-of-bounds {access} {_relation(memory, draft.size)}"
    if draft.address is None:
        return f"{title}: {access}"
    if memory:
        return f"{title}: {access} {_relation(memory, 0)}"
    null = " through a null pointer" if draft.address < NULL_PAGE else ""
    return f"{title}: {access} at {draft.address:#x}{null}"


def _relation(memory: Memory, width: int) -> str:
    return f"{relation(memory.offset, width, memory.size)} {_describe(memory)}"


def _describe(memory: Memory) -> str:
    extent = f"{count_of(memory.size, 'byte')} of {memory.space} memory"
    if _API_FUNCTION.fullmatch(memory.name) or memory.name == "malloc":
        return f"a {memory.name} allocation ({extent})"
    if memory.space == "dynamic shared":
        return f"the launch's {extent}"
    return f"{memory.name or 'an allocation'} ({extent})"


def _help(draft: Draft, memory: Memory | None) -> str:
    if draft.kind is not Kind.OUT_OF_BOUNDS or not memory or not draft.size:
        return ""
    if memory.space == "dynamic shared" and memory.offset >= 0:
        return DYNAMIC_SHARED_HELP
    if memory.offset % draft.size or memory.size % draft.size or 0 <= memory.offset < memory.size:
        return ""
    return (
        f"in {draft.size}-byte elements, that is index {memory.offset // draft.size} "
        f"of an array of {memory.size // draft.size}"
    )
