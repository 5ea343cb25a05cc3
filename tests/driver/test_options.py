import random

import pytest

from cuda4cpu_driver.commands.options import expand_response_files, parse
from cuda4cpu_driver.diagnostics import DriverError
from cuda4cpu_driver.job import Goal, Input


def test_each_option_goes_to_its_stage():
    command = """-O2 -I inc -DN=1 -include a.h a.cu -L lib -lm --param x=1 -Wl,-z,now -x cu b.cpp
        -x none c.o -Wa,-g -MMD -MF a.d -MTt -oapp -undef -u main -arch sm_75"""
    job = parse(command.split())
    assert job.common == ["-O2", "--param", "x=1"]
    assert job.preprocessor == ["-I", "inc", "-DN=1", "-include", "a.h", "-undef"]
    assert job.linker == [
        Input("a.cu", "cu"),
        *("-L", "lib", "-lm", "-Wl,-z,now"),
        Input("b.cpp", "cu"),
        Input("c.o", "none"),
        *("-u", "main"),
    ]
    assert (job.assembler, job.dependencies) == (["-Wa,-g"], ["-MMD", "-MTt"])
    assert (job.dependency_file, job.output, job.architecture) == ("a.d", "app", 750)


def test_the_earliest_goal_wins():
    assert parse(["-E", "-c", "a.cu"]).goal == Goal.PREPROCESSED


def test_nvidias_runtime_is_never_linked():
    libraries = "-lcudart -l cuda -lcudadevrt -l:libcudart_static.a /cuda/libcudart.so.13 -lcudaish"
    assert parse(libraries.split()).linker == ["-lcudaish"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["-o"], "missing argument to '-o'"), (["-arch=gfx90a"], "architecture 'gfx90a'")],
)
def test_bad_options_are_named(arguments, message):
    with pytest.raises(DriverError, match=message):
        parse(arguments)


@pytest.mark.parametrize("seed", range(10))
def test_response_files_give_back_their_words(tmp_path, seed):
    generator = random.Random(seed)
    words = ["".join(generator.choices("a é'\"\\$#", k=generator.randint(1, 6))) for _ in range(20)]

    def quoted(word):
        quote = generator.choice(("", "'", '"'))
        special = f"\\{quote}" if quote else "\\'\" "
        return quote + "".join("\\" * (letter in special) + letter for letter in word) + quote

    (tmp_path / "inner").write_text("\r\n".join(map(quoted, words)), encoding="utf-8-sig")
    (tmp_path / "outer").write_text(f"first @{tmp_path}/inner last")
    assert list(expand_response_files([f"@{tmp_path}/outer"])) == ["first", *words, "last"]


@pytest.mark.parametrize(
    ("content", "message"), [(b"@self", "nested"), (b"'a", "quote"), (b"-\0c\0", "UTF-16")]
)
def test_bad_response_files_are_refused(tmp_path, monkeypatch, content, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "self").write_bytes(content)
    with pytest.raises(DriverError, match=message):
        parse(["@self"])
