"""The rewriter's passes, in order. They leave every line where it was."""

from collections.abc import Callable

from ..diagnostics import Diagnostic
from .assembly import rewrite_assembly
from .declarations import outline
from .device_code import rewrite_device_code
from .instrumentation import drop_opt_outs, prove_instrumentation
from .kernels import rewrite_kernels
from .launches import rewrite_launches
from .linkage import set_linkage
from .lockstep import keep_lanes_in_step
from .loops import poll_in_loops
from .qualifiers import drop_pragmas, erase_qualifiers
from .restore import drop_repeated_lines, restore_lines
from .routines import find_routines
from .segments import Segment
from .shared import rewrite_shared
from .source import Source
from .spaces import token_spaces
from .special_functions import drop_special_functions
from .strides import take_turns_in_strides
from .textures import fit_textures
from .thrust import set_thrust_aside
from .variables import list_variables


def rewrite(
    host: list[Segment],
    device: list[Segment] | None,
    read: Callable[[str], bytes],
    for_checker: bool = False,
) -> tuple[str, list[Diagnostic]]:
    """The C++ for a source, which is of no use if any of the diagnostics is an error.

    `host` and `device` are the source preprocessed without and with __CUDA_ARCH__; `device` is
    None if that makes no difference. `read` gives the content of a source file. If it
    raises NeedsHeader, the source must be preprocessed again with that header.
    """
    set_thrust_aside(host, device or [])
    drop_special_functions(host, device or [])
    for side in (host, device or []):
        drop_repeated_lines(side)
        drop_pragmas(side)
        restore_lines(side, read)
    diagnostics: list[Diagnostic] = []
    if device:
        from .sides import merge_sides

        host, diagnostics = merge_sides(host, device)

    fit_textures(host)
    source = Source(host)
    declarations = outline(source)
    spaces = token_spaces(source, declarations)
    erase_qualifiers(source)
    routines = find_routines(source, declarations, spaces)
    polled = poll_in_loops(source, declarations, routines)
    keep_lanes_in_step(source, routines)
    take_turns_in_strides(source, routines, polled)
    rewrite_assembly(source, declarations, spaces)
    rewrite_device_code(source, declarations, spaces)
    rewrite_shared(source, declarations)
    if for_checker:
        drop_opt_outs(source)
        prove_instrumentation(source, declarations)
    rewrite_kernels(source, declarations)
    set_linkage(source, declarations)
    list_variables(source, declarations)
    rewrite_launches(source)
    return source.render(), diagnostics + sorted(source.diagnostics)
