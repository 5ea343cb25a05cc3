"""A full disk, and a home that cannot be written to. A limit on file sizes stands for the disk."""

import os
import subprocess
import sys

import pytest

from tools import ROOT, run

EXAMPLE = ROOT / "examples" / "block_sum.cu"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("size", [100, 900_000], ids=["rewriting", "linking"])
def test_a_full_disk_stops_a_build_and_leaves_nothing(folder, size):
    done = run("prlimit", f"--fsize={size}", "cuda4cpu-c++", EXAMPLE, "-o", "app", check=False)
    assert done.returncode == 1
    assert "File too large" in done.stderr or "File size limit" in done.stderr
    assert "Traceback" not in done.stderr
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    ("command", "subject"), [("cuda4cpu-check", "true"), ("cuda4cpu-symbolize", os.devnull)]
)
def test_a_full_disk_leaves_the_last_report_whole(folder, command, subject):
    (folder / "report.json").write_text("{}")
    done = run("prlimit", "--fsize=20", command, "--json", "report.json", subject, check=False)
    assert done.returncode == 2
    assert done.stderr.endswith("report.json: File too large\n")
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("report.json", "{}")]


def test_a_failed_compile_keeps_the_last_program(folder):
    (folder / "app").write_text("old")
    assert run("cuda4cpu-c++", "-xcu", "-", "-o", "app", input="oops", check=False).returncode == 1
    assert (folder / "app").read_text() == "old"


@pytest.mark.slow
def test_nothing_is_written_at_home_or_in_the_install(folder, monkeypatch):
    for name in [name for name in os.environ if name.startswith("XDG_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", "/proc")  # not even root can write there
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    (folder / "start").touch()
    assert "race on tile" in run("cuda4cpu-check", EXAMPLE, check=False).stderr
    steps = ["-ex", "break block_sum.cu:12 if i == 134", "-ex", "run"]
    assert "thread (6, 0, 0)" in run("cuda4cpu-gdb", "-nx", "-batch", *steps, EXAMPLE).stdout
    newer = ["find", sys.prefix, "-newer", "start", "-not", "-path", "*/__pycache__*"]
    assert subprocess.check_output(newer) == b""
    assert [path.name for path in folder.iterdir()] == ["start"]
