"""The toolchain file and the packages, with CMake 4 and the system's CMake."""

import json
import shutil

import pytest

from tools import PROGRAMS, ROOT, run

pytestmark = pytest.mark.lengthy

CURRENT, SYSTEM = "", "/usr/bin/"  # where cmake and ctest are
NINJA, MAKE = "Ninja", "Unix Makefiles"
CHECKED = "-DCUDA4CPU_CHECK=ON"
TOOLCHAIN_WAYS = ("cuda", "hip", "hip-device", "find-cuda")


class Project:
    def __init__(self, source, *options, prefix=CURRENT, generator=NINJA, **environment):
        self.source, self.prefix, self.folder = source, prefix, source / "build"
        configure = [f"{prefix}cmake", "-S", source, "-B", self.folder, "-G", generator, *options]
        run(*configure, timeout=1200, **environment)
        self.build()

    def build(self):
        return run(f"{self.prefix}cmake", "--build", self.folder).stdout

    def test(self, name):
        options = ["--test-dir", self.folder, "--verbose", "--no-tests=error", "-R", f"^{name}$"]
        return run(f"{self.prefix}ctest", *options, check=False)

    def edit(self, name, old, new):
        path = self.source / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))


def test_the_example_passes_the_checker_until_its_barrier_goes(toolkit, copy_of):
    example = copy_of(ROOT / "examples" / "cmake")
    project = Project(example, "--toolchain", toolkit / "cuda4cpu.cmake", CUDA4CPU_CHECK=1)
    clean = project.test("ramp")
    assert clean.returncode == 0, clean.stdout
    assert "0 of 1000 values are wrong" in clean.stdout
    assert "cuda4cpu-check: 0 errors" in clean.stdout

    project.edit("smooth.cu", "__syncthreads();", "")
    project.build()
    racy = project.test("ramp")
    assert racy.returncode != 0
    assert "error: race on tile[" in racy.stdout

    report = example / "report.json"
    run(
        "cuda4cpu-check",
        "--json",
        report,
        "ctest",
        "--",
        "--test-dir",
        "build",
        check=False,
        cwd=example,
    )
    assert "race" in {finding["kind"] for finding in json.loads(report.read_text())["findings"]}


def case(way, prefix, generator, checked, everyday=False):
    name = "-".join([way, "system" if prefix else "current", generator.split()[-1].lower()])
    marks = [] if everyday else [pytest.mark.slow]
    return pytest.param(
        way, prefix, generator, checked, id=name + "-checked" * checked, marks=marks
    )


@pytest.mark.parametrize(
    ("way", "prefix", "generator", "checked"),
    [
        case("cuda", SYSTEM, MAKE, False, everyday=True),
        case("cuda", SYSTEM, NINJA, True),
        case("cuda", CURRENT, MAKE, True),
        case("cuda", CURRENT, NINJA, False),
        case("hip", CURRENT, NINJA, False, everyday=True),
        case("hip", CURRENT, MAKE, True),
        case("hip", SYSTEM, MAKE, False),
        case("hip", SYSTEM, NINJA, True),
        case("hip-device", CURRENT, NINJA, False),
        case("find-cuda", SYSTEM, MAKE, False),
        case("package", CURRENT, MAKE, True, everyday=True),
        case("package", SYSTEM, NINJA, False),
        case("package-hip", SYSTEM, MAKE, True),
        case("fetch", CURRENT, NINJA, True),
    ],
)
def test_each_way_builds_and_follows_a_header(toolkit, copy_of, way, prefix, generator, checked):
    options = [f"-DWAY={way}", f"-DCHECKOUT={ROOT}", *[CHECKED] * checked]
    options += ["--toolchain", toolkit / "cuda4cpu.cmake"] * (way in TOOLCHAIN_WAYS)
    project = Project(copy_of(PROGRAMS / "builds"), *options, prefix=prefix, generator=generator)
    assert run(project.folder / "program").stdout == "40\n"
    assert "Building" not in project.build()

    project.edit("value.h", "40", "50")
    project.build()
    assert run(project.folder / "program").stdout == "50\n"
    assert project.test("program").returncode == 0
    racing = project.test("program-racing")
    assert (racing.returncode != 0, "error: race on result" in racing.stdout) == (checked, checked)


@pytest.mark.slow
def test_the_compiler_alone_is_enough(copy_of):
    project = Project(copy_of(ROOT / "examples" / "cmake"), CUDACXX=shutil.which("cuda4cpu-nvcc"))
    assert project.test("ramp").returncode == 0
