"""Loads the cuda4cpu extension into gdb: `gdb -x cuda4cpu.py PROGRAM`.

A link to this file works, and so does a copy while `cuda4cpu-gdb` is on PATH.
"""


def _load_cuda4cpu() -> None:
    # gdb runs scripts in one shared namespace, so this one leaves no names there.
    import importlib
    import importlib.util
    import shutil
    import subprocess
    import sys
    from pathlib import Path

    name = "cuda4cpu_gdb"
    if name in sys.modules:
        return
    package = Path(__file__).resolve().with_name(name)
    if not package.is_dir() and (launcher := shutil.which("cuda4cpu-gdb")):
        script = subprocess.run([launcher, "--print-script"], capture_output=True, text=True)
        package = Path(script.stdout.rstrip("\n")).parent / name
    spec = importlib.util.spec_from_file_location(name, package / "__init__.py")
    if not package.is_dir() or not spec or not spec.loader:
        print("This copy of cuda4cpu.py needs cuda4cpu-gdb on PATH.", file=sys.stderr)
        return
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
    importlib.import_module(f"{name}.extension").install()


def _load_cuda4cpu_whole() -> None:
    """Ctrl-C must not leave half an extension."""
    import signal

    held = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        globals().pop("_load_cuda4cpu")()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, held)


try:
    _load_cuda4cpu_whole()
except KeyboardInterrupt:
    print("Quit")
del _load_cuda4cpu_whole
