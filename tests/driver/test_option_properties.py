"""Random command lines for the three compiler commands."""

import contextlib
import random

import pytest

from cuda4cpu_driver.commands import hipcc, nvcc, nvcc_options, options
from cuda4cpu_driver.diagnostics import DriverError

VALUES = [
    "",
    "-",
    "=",
    ",",
    '"',
    "\\",
    "'a",
    "a b",
    "é",
    "sm_80",
    "cu",
    "64",
    "true",
    "a.cu",
    "x.o",
]
VALUES += ["arch=", "arch=compute_90,code=sm_90", "9" * 5000, "{}", "-o", "-x"]


def as_nvcc(words):
    return [options.parse(command) for command in nvcc.Request(["--dryrun", *words]).commands()]


@pytest.mark.parametrize(
    ("parse", "names"),
    [
        (options.parse, [*options.OPTIONS]),
        (hipcc.parse, [*options.OPTIONS, "-Xcompiler", "-Xarch_host", "--offload-arch", "-mllvm"]),
        (as_nvcc, [*nvcc_options.OPTIONS]),
    ],
    ids=["c++", "hipcc", "nvcc"],
)
def test_any_command_line_gives_a_job_or_a_message(parse, names, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    generator, jobs = random.Random(1), 0
    for _ in range(3000):
        words = ["k.cu"]
        for name in generator.choices(names, k=generator.randint(1, 3)):
            value = generator.choice(VALUES)
            words += generator.choice(([name], [name, value], [name + value], [f"{name}={value}"]))
        with contextlib.suppress(DriverError, OSError):  # which the commands print
            jobs += bool(parse(words))
    assert 100 < jobs < 3000


@pytest.mark.parametrize("parse", [options.parse, hipcc.parse, lambda words: as_nvcc(words)[0]])
def test_inputs_and_macros_keep_their_text_and_order(parse):
    generator = random.Random(2)
    for _ in range(200):
        texts = ["".join(generator.choices("aé $;*'#=", k=5)) for _ in range(8)]
        inputs = [f"f{text}{generator.choice(('.cu', '.o'))}" for text in texts[:4]]
        macros, words = [f"M={text}" for text in texts[4:]], []
        for path, macro in zip(inputs, macros, strict=True):
            words += [*generator.choice((["-D", macro], [f"-D{macro}"])), path]
            words += generator.choice(([], ["-O2"], ["-g"], ["-lm"]))
        job = parse(words)
        assert [item.path for item in job.inputs] == inputs
        assert [word.removeprefix("-D") for word in job.preprocessor if word != "-D"] == macros
