"""What cuda4cpu-symbolize shows and writes."""

import json
import os
import re
from urllib.parse import unquote

import pexpect
import pytest

from reports import ASAN, BUGS, CHOSEN, line, log_of, symbolize
from tools import run


@pytest.fixture
def log(build, tmp_path):
    path = tmp_path / "asan.log"
    path.write_text(log_of(build(BUGS, *ASAN), "global", 1003))
    return path


def test_the_report_is_about_the_kernel(log):
    text = re.sub(r"(:\d+):\d+", r"\1", symbolize("", log, cwd=BUGS.parent))
    assert text.splitlines()[:10] == [
        "error: out-of-bounds 1-byte write 3 bytes after a cudaMalloc allocation "
        "(1000 bytes of device memory) in poke<<<4, 32>>>",
        f"  written by {CHOSEN}",
        f"    bugs.cu:{line('put')}    data[at] = 1; // mark: put",
        f"      #0 put(char volatile*, long) at bugs.cu:{line('put')} (inlined)",
        f"      #1 poke(char*, long) at bugs.cu:{line('poke')}",
        "  allocated in main",
        f"    bugs.cu:{line('allocate')}    cudaMalloc(&data, 1000); // mark: allocate",
        "  launched in main",
        f"    bugs.cu:{line('launch')}    poke<<<4, 32>>>(data, at); // mark: launch",
        "  reported by AddressSanitizer: heap-buffer-overflow",
    ]


def test_all_frames_keeps_the_runtime(log):
    assert "__morestack" not in symbolize("", log)
    assert "__morestack" in symbolize("", log, "--all-frames")


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(log, no_color, coloured):
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
    shown = pexpect.run(f"cuda4cpu-symbolize {log}", env=environment, encoding="utf-8")
    (excerpt,) = (each for each in shown.splitlines() if "mark: put" in each)
    assert ("\x1b[" in excerpt.partition("data")[2]) == coloured
    assert re.sub(r"\x1b\[[\d;]*m|\r", "", shown) == symbolize("", log)


def test_json_and_sarif(log, tmp_path):
    root = BUGS.parent.parent
    outputs = ["--json", tmp_path / "out.json", "--sarif", tmp_path / "out.sarif"]
    assert symbolize("", log, log, *outputs, cwd=root).startswith("error: ")

    report = json.loads((tmp_path / "out.json").read_text())
    assert (report["version"], report["exit_code"], report["unchecked"]) == (1, 0, [])
    (finding,) = report["findings"]
    assert (finding["severity"], finding["kernel"], finding["count"]) == ("error", "poke", 2)

    sarif = json.loads((tmp_path / "out.sarif").read_text())
    (only_run,) = sarif["runs"]
    (result,) = only_run["results"]
    rule = only_run["tool"]["driver"]["rules"][result["ruleIndex"]]
    place = result["locations"][0]["physicalLocation"]
    base = only_run["originalUriBaseIds"][place["artifactLocation"]["uriBaseId"]]["uri"]
    assert (sarif["version"], rule["id"], result["level"]) == ("2.1.0", "out-of-bounds", "error")
    assert CHOSEN in result["message"]["text"]
    assert unquote(base + place["artifactLocation"]["uri"]) == f"file://{BUGS}"
    assert place["region"]["startLine"] == line("put")
    assert len(result["relatedLocations"]) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing.log"], "nothing.log: No such file"),
        (["."], "Is a directory"),
        (["utf16.log"], "UTF-16"),
        (["--binary", "asan.log", "asan.log"], "not a 64-bit ELF file"),
        (["--source-map", "old", "asan.log"], "OLD=NEW"),
        (["--json", "asan.log"], "not overwritten"),
        (["--json", "no/such.json", "asan.log"], "no/such.json: No such file"),
    ],
)
def test_bad_input_gets_a_message_and_loses_nothing(log, arguments, message):
    before = log.read_text()
    log.with_name("utf16.log").write_text(before, encoding="utf-16")
    done = run("cuda4cpu-symbolize", *arguments, cwd=log.parent, check=False)
    assert done.returncode == 2
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert log.read_text() == before
