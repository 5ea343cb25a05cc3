"""The pyelftools engine against llvm-symbolizer."""

import random
from dataclasses import replace

import pytest
from elftools.elf.elffile import ELFFile

from cuda4cpu_debug.symbolize import Address, Engine, Symbolizer
from tools import PROGRAMS

slow = pytest.mark.slow


def sample_of_code(program, count):
    """Random addresses in the functions that have debug information, most of them in long ones."""
    with program.open("rb") as file:
        symbols = ELFFile(file).get_section_by_name(".symtab").iter_symbols()
        functions = [s for s in symbols if s["st_info"]["type"] == "STT_FUNC" and s["st_size"]]
    llvm = Symbolizer(engine=Engine.LLVM)
    addresses = [
        address
        for symbol in functions
        if llvm.frames(Address(str(program), symbol["st_value"]))[0].line
        for address in range(symbol["st_value"], symbol["st_value"] + symbol["st_size"])
    ]
    return [Address(str(program), at) for at in random.Random(1).sample(addresses, count)]


@pytest.mark.parametrize(
    "flags",
    [
        "-O2 -gdwarf-5",
        pytest.param("-O0 -gdwarf-5", marks=slow),
        pytest.param("-O2 -gdwarf-4 -no-pie", marks=slow),
        pytest.param("-O0 -gdwarf-4", marks=slow),
        pytest.param("-O2 -gdwarf-5 -gz -ffunction-sections -Wl,--gc-sections", marks=slow),
    ],
)
def test_the_engines_agree(build, cxx, flags):
    program = build(
        PROGRAMS / "sanitizers" / "correct.cu", "--allow-host-code", "-g", *flags.split(), cxx=cxx
    )
    ours, llvm = Symbolizer(engine=Engine.PYELFTOOLS), Symbolizer(engine=Engine.LLVM)
    stacks = []
    for address in sample_of_code(program, 500):
        stacks.append(ours.stack([address]))
        assert stacks[-1] == llvm.stack([address])
    assert sum(stack[0].line > 0 for stack in stacks) > 400
    if "-O2" in flags:
        assert sum(len(stack) > 2 for stack in stacks) > 100


@pytest.mark.parametrize("engine", [Engine.PYELFTOOLS, Engine.LLVM])
@pytest.mark.parametrize("offset", [0, 8, 1 << 40])
def test_an_address_outside_the_code_has_no_frame(build, engine, offset):
    program = build(
        PROGRAMS / "sanitizers" / "correct.cu", "--allow-host-code", "-g", "-O2", "-gdwarf-5"
    )
    (frame,) = Symbolizer(engine=engine).stack([Address(str(program), offset)])
    assert replace(frame, module="", offset=None) == type(frame)()
