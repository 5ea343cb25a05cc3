"""No result depends on how a name or a type is spelled."""

import tempfile
from pathlib import Path

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tools import PROGRAMS, run

# Few examples, of many programs each: the compiler's start is most of the cost.
seeded = settings(
    max_examples=2,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)

# A warp's sum in lockstep, a spin, a plain update through a reference, and a function of its own.
PROGRAM = """
namespace n@ {{
{types}
struct Decoy {{ volatile int {0}; __device__ int {1}() {{ return {0}; }} }};
namespace own {{ __device__ int {2}(int x) {{ return x + 1; }} }}
__device__ void fold({volatile} *{3}, int t)
{{
    for (int step = 16; step > 0; step /= 2) {3}[t] += {3}[t + step];
}}
__device__ int await({volatile} *{4}) {{ int seen = 0; while (!seen) seen = *{4}; return seen; }}
__global__ void k({plain} *out)
{{
    __shared__ int tile[48], flag;
    const int t = threadIdx.x;
    if (t < 48) tile[t] = t < 32 ? t : 0;
    flag = 0;
    __syncthreads();
    if (t < 32) fold(tile, t);
    if (t == 63) atomicExch(&flag, 7);
    if (t == 0) out[0] = tile[0] + await(&flag);
    {{ auto &&{5} = out[1 + t]; {5} += 1; }}
    {{ using own::{2}; out[1 + t] += {2}(1); }}
}}
void check()
{{
    Buffer<int> out(65);
    k<<<1, 64>>>(out.data);
    const std::vector<int> got = out.read();
    EXPECT(got[0] == 496 + 7 && got[1] == 3 && got[64] == 3);
}}
}}
"""
NAMES = st.sampled_from("count value type load malloc free clock exchange size get".split())
WRAPPERS = {
    "alias": "using {new} = {old};",
    "typedef": "typedef {old} {new};",
    "member": "template <class T> struct {new}_of {{ using type = T; }};"
    "using {new} = {new}_of<{old}>::type;",
    "decltype": "extern {old} *{new}_at; using {new} = std::remove_pointer_t<decltype({new}_at)>;",
    "template": "template <class T> using {new}_as = T; using {new} = {new}_as<{old}>;",
}
CHAINS = st.lists(st.sampled_from(list(WRAPPERS)), max_size=3)


def wrapped(old, stem, chain):
    lines = []
    for number, wrapper in enumerate(chain):
        lines.append(WRAPPERS[wrapper].format(old=old, new=f"{stem}{number}"))
        old = f"{stem}{number}"
    return old, "\n".join(lines)


def check(programs):
    parts = [program.replace("@", str(number)) for number, program in enumerate(programs)]
    calls = "".join(f"n{number}::check();" for number in range(len(parts)))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.cu").write_text(
            f"#include <expect.h>\n{''.join(parts)} int main() {{{calls}}}"
        )
        run("cuda4cpu-c++", f"-I{PROGRAMS}", "a.cu", cwd=folder)
        assert run("./a.out", cwd=folder, timeout=30).stderr == ""


@seeded
@given(st.lists(st.lists(NAMES, min_size=6, max_size=6), min_size=12, max_size=12))
def test_names_that_collide_change_nothing(namings):
    check(
        PROGRAM.format(
            first,
            second + "_" * (first == second),
            *rest,
            types="",
            volatile="volatile int",
            plain="int",
        )
        for first, second, *rest in namings
    )


@seeded
@given(st.lists(st.tuples(CHAINS, CHAINS), min_size=12, max_size=12))
def test_aliases_and_templates_around_a_type_change_nothing(chains):
    programs = []
    for first, second in chains:
        volatile, shaky = wrapped("volatile int", "V", first)
        plain, steady = wrapped("int", "P", second)
        programs.append(
            PROGRAM.format(*"abcdef", types=shaky + steady, volatile=volatile, plain=plain)
        )
    check(programs)
