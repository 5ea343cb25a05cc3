"""What another release has built is refused, with the advice to rebuild it."""

import re

import pytest

from tools import run

SOURCE = "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n"
# All that an object of release 0.1 says of itself.
UNVERSIONED = """\
extern "C" void cuda4cpu_declare_warp_size(unsigned, const char *);
__attribute__((constructor)) static void declare() { cuda4cpu_declare_warp_size(32, "a.cu"); }
int main() {}
"""


@pytest.fixture(params=["another version", "no version"])
def folder(request, tmp_path):
    """It holds a.o, which is not of this release."""
    is_versioned = request.param == "another version"
    (tmp_path / "a.cu").write_text(SOURCE if is_versioned else UNVERSIONED)
    command = ["cuda4cpu-c++"] if is_versioned else ["g++", "-x", "c++"]
    run(*command, "-fPIC", "-c", "a.cu", cwd=tmp_path)
    content = (tmp_path / "a.o").read_bytes()
    (tmp_path / "a.o").write_bytes(re.sub(rb"(?<=cuda4cpu-abi-)\w{12}", b"0" * 12, content))
    return tmp_path


@pytest.mark.parametrize("name", ["a.o", "liba.a", "liba.so"])
def test_at_link_time(folder, name):
    run("ar", "rcs", "liba.a", "a.o", cwd=folder)
    run("g++", "-shared", "a.o", "-o", "liba.so", cwd=folder)
    done = run("cuda4cpu-c++", name, check=False, cwd=folder)
    assert done.returncode == 1
    assert f"{name} was built by another release of cuda4cpu; rebuild it" in done.stderr


def test_at_load_time(folder):
    toolkit = run("cuda4cpu-c++", "--print-toolkit").stdout.strip()
    run("gcc", "a.o", f"-L{toolkit}/lib64", "-lcudart", cwd=folder)
    done = run(folder / "a.out", check=False)
    assert done.returncode == 1
    assert "a.cu was built by another release of cuda4cpu; rebuild it" in done.stderr
