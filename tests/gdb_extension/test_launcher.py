"""`cuda4cpu-gdb` and the ways of loading cuda4cpu.py."""

import shutil

import pytest

from cuda4cpu_debug.gdb_launcher import split_arguments
from debugger import script
from tools import run

SOURCE = """\
__global__ void k(int n)
{
    int twice = 2 * n + EXTRA;
}
int main(int count, char **) { k<<<2, 4>>>(count); }
"""


def test_sources_are_built_first(tmp_path):
    source = tmp_path / "Übung 1" / "my kernel's.cu"
    source.parent.mkdir()
    source.write_bytes(SOURCE.replace("\n", "\r\n").encode())
    commands = ["-ex", "break 4 if threadIdx.x == 3", "-ex", "run", "-ex", "print twice"]
    done = run("cuda4cpu-gdb", "-nx", "-batch", *commands, source, "-DEXTRA=1", "--", "a b", "c")
    assert "[thread (3, 0, 0) of block" in done.stdout
    assert done.stdout.endswith("= 7\n")


def test_a_source_that_does_not_build_starts_no_gdb(tmp_path):
    (tmp_path / "k.cu").write_text(SOURCE)
    done = run("cuda4cpu-gdb", "-batch", "-ex", "echo started", tmp_path / "k.cu", check=False)
    assert done.returncode == 1
    assert "k.cu:3" in done.stderr
    assert "started" not in done.stdout


@pytest.mark.parametrize(
    "arguments", [["-ex", "list a.cu", "app"], ["--args", "app", "input.cu"], ["app", "core"]]
)
def test_a_program_goes_to_gdb_as_given(arguments):
    assert split_arguments(arguments) == (arguments, [], [])


def test_a_missing_gdb_is_named():
    done = run("cuda4cpu-gdb", "app", check=False, CUDA4CPU_GDB="no-such-gdb")
    assert (done.returncode, "no-such-gdb is not installed" in done.stderr) == (1, True)


def test_a_link_and_a_copy_load_and_twice_is_harmless(tmp_path):
    (tmp_path / "link.py").symlink_to(script())
    shutil.copy(script(), tmp_path / "copy.py")
    gdb = [shutil.which("gdb"), "-nx", "-batch"]
    for name in ("link.py", "copy.py"):
        done = run(*gdb, "-x", name, "-x", script(), "-ex", "help cuda", cwd=tmp_path)
        assert "Show the focused CUDA thread" in done.stdout
        assert done.stderr == ""
    assert "needs cuda4cpu-gdb on PATH" in run(*gdb, "-x", tmp_path / "copy.py", PATH="").stderr


def test_the_version_names_us_and_gdb():
    ours, theirs = run("cuda4cpu-gdb", "--version").stdout.splitlines()[:2]
    assert (ours.startswith("cuda4cpu-gdb 0."), theirs.startswith("GNU gdb")) == (True, True)
