import re
import shutil

import pexpect
import pytest

from tools import PROGRAMS, line_of, run

pytestmark = pytest.mark.lengthy

GRAPHS = PROGRAMS / "graphs"
STRICT = ("-Wall", "-Wextra", "-Werror")
SANITIZE = ("-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")


@pytest.mark.parametrize("schedule", ["forward", "reverse", "random:1"])
def test_graphs_built_node_by_node(build, cxx, schedule):
    run(build(GRAPHS / "nodes.cu", *STRICT, cxx=cxx), CUDA4CPU_SCHEDULE=schedule)


def test_stream_capture(build, cxx):
    """Optimized, since a captured node must still know its kernel's address."""
    run(build(GRAPHS / "capture.cu", "-O3", *STRICT, cxx=cxx))


def test_the_signatures_from_before_cuda_13(build, cxx):
    run(build(GRAPHS / "older_forms.cu", *STRICT, cxx=cxx))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["nodes", "capture"])
def test_graphs_are_clean_under_the_sanitizers(build, name):
    run(build(GRAPHS / f"{name}.cu", *SANITIZE))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
@pytest.mark.parametrize("name", ["nodes", "capture", "cases", "per_thread", "waiting"])
def test_the_test_programs_are_valid_cuda(name, tmp_path):
    run("nvcc", f"-I{PROGRAMS}", "-c", GRAPHS / f"{name}.cu", "-o", tmp_path / "out.o")


def test_each_source_chooses_its_default_stream(build, cxx, tmp_path):
    source, legacy = tmp_path / "legacy.cpp", tmp_path / "legacy.o"
    source.write_text("""
        #include <cuda_runtime_api.h>
        unsigned long long id_of_stream_0_elsewhere() {
            unsigned long long id = 0;
            cudaStreamGetId(0, &id);
            return id;
        }""")
    run("cuda4cpu-c++", "-c", source, "-o", legacy)
    flags = ("-DCUDA_API_PER_THREAD_DEFAULT_STREAM", *STRICT, legacy)
    run(build(GRAPHS / "per_thread.cu", *flags, cxx=cxx))


@pytest.fixture(scope="module")
def cases(build):
    return build(GRAPHS / "cases.cu", *SANITIZE)


@pytest.mark.parametrize(("schedule", "digits"), [("forward", "1234"), ("reverse", "1324")])
def test_the_schedule_orders_parallel_branches(cases, schedule, digits):
    assert run(cases, "racing", CUDA4CPU_SCHEDULE=schedule).stdout == f"{digits * 2} 0\n"


@pytest.mark.parametrize("how", ["captured", "added"])
def test_a_failed_node_names_where_it_was_made(cases, how):
    line = line_of(GRAPHS / "cases.cu", how)
    assert re.search(rf"launched from .*cases\.cu:{line}\b", run(cases, how, check=False).stderr)


def test_a_node_can_wait_for_the_host_that_launched_it(cases):
    assert run(cases, "waiting", timeout=60).stdout == "1212 3434\n"


@pytest.mark.parametrize("schedule", ["forward", "reverse"])
def test_no_call_waits_for_a_graph_that_waits_for_the_host(build, schedule):
    run(build(GRAPHS / "waiting.cu", *STRICT, *SANITIZE), CUDA4CPU_SCHEDULE=schedule, timeout=60)


@pytest.mark.slow
def test_a_loop_that_does_not_end_gets_a_warning(build):
    line = line_of(GRAPHS / "waiting.cu", "endless")
    program = build(GRAPHS / "waiting.cu", *STRICT, *SANITIZE)
    with pexpect.spawn(str(program), ["endless"], timeout=120) as child:
        child.expect(rf"warning: a graph's while node .*go_on_until, from \S*waiting.cu:{line}\b")
        child.sendline()
        child.expect(pexpect.EOF)
    assert child.exitstatus == 0


def test_the_checker_orders_a_conditional_node_in_the_background(build):
    program = build(GRAPHS / "waiting.cu", "--check")
    assert "0 errors" in run("cuda4cpu-check", program).stderr
    done = run("cuda4cpu-check", program, "--", "racing", check=False)
    assert re.search(r"^error: race .*(?s:.*)launched in forgets_to_wait", done.stderr, re.M)


def test_asan_sees_the_life_of_a_graphs_memory(cases):
    run(cases, "scratch")
    assert "use-after-poison" in run(cases, "freed", check=False).stderr


def test_dot_output_has_every_node_and_edge(cases):
    text = run(cases, "dot").stdout
    labels = dict(re.findall(r'^"(\w+)" \[shape=box, label="((?:[^"\\]|\\.)*)"\];$', text, re.M))
    edges = set(re.findall(r'^"graph_(\d)_node_(\d)" -> "graph_\1_node_(\d)";$', text, re.M))
    assert len(labels) == 6
    assert re.search(r"KERNEL.*check.*cases\.cu:\d+", labels["graph_1_node_0"])
    assert r"GRAPH\ngraph_2" in labels["graph_1_node_1"]
    assert edges == {tuple(edge) for edge in ("101", "201", "202", "213", "223")}


@pytest.mark.parametrize(
    ("case", "races"), [("racing", True), ("correct", False), ("scratch", False)]
)
def test_the_checker_orders_nodes_by_their_edges_alone(build, case, races):
    done = run("cuda4cpu-check", build(GRAPHS / "cases.cu", "--check"), "--", case, check=False)
    assert (done.returncode, "error: race" in done.stdout + done.stderr) == (races, races)


def test_the_checker_sees_the_life_of_a_graphs_memory(build):
    done = run("cuda4cpu-check", build(GRAPHS / "cases.cu", "--check"), "--", "freed", check=False)
    assert re.search(r"^error: .* after .*free", done.stderr, re.M), done.stderr
