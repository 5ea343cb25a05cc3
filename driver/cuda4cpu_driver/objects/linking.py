"""The arguments that link the runtime."""

from pathlib import Path

from ..job import Goal, Input, Job
from ..toolkit import toolkit_folder

# What the runtime needs, and a C compiler does not link by itself.
CXX_LIBRARIES = ["-lstdc++", "-lm"]
_RUNTIMES = ("libcuda4cpu", "libcuda4cpu_check")


def runtime(job: Job) -> list[str | Input]:
    linker = job.linker
    libraries = toolkit_folder() / "lib64"
    is_given = any(Path(item.path).stem in _RUNTIMES for item in job.inputs)
    if job.goal != Goal.PROGRAM or "-r" in linker or is_given:
        return []
    if "-shared" in linker:
        name = "libcuda4cpu_check.so" if job.check else "libcuda4cpu.so"
        library = Input(str(libraries / name), "none")
        needed: list[str | Input] = ["-Wl,--push-state,--no-as-needed", library, "-Wl,--pop-state"]
        return [*needed, "-Xlinker", f"-rpath={libraries}", "-pthread"]
    names = ["libcuda4cpu.a", *["libcuda4cpu_check.a"] * job.check]
    exports = ["-Xlinker", f"--dynamic-list={(libraries / names[-1]).with_suffix('.exports')}"]
    if "-static" in linker or "-static-pie" in linker:
        exports = []
    return [
        "-Wl,--whole-archive",
        *(Input(str(libraries / name), "none") for name in names),
        "-Wl,--no-whole-archive",
        *exports,
        "-pthread",
        "-ldl",
    ]


def link_options(job: Job) -> list[str]:
    """The same for any compiler's command line, where they go before the objects."""
    words = [item.path if isinstance(item, Input) else item for item in runtime(job)]
    return [*words, *CXX_LIBRARIES]
