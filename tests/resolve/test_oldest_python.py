import ast
import subprocess
from pathlib import Path

import pytest

from tests.hosts.helpers import need_python
from tests.resolve.helpers import assert_shows_result, footage


def choose_in(python, fusion, entry):
    objects = [fusion, fusion.resolve]

    def far(value):
        if isinstance(value, dict):
            return {key: far(item) for key, item in value.items()}
        if value is None or isinstance(value, str | int | float):
            return value
        objects.append(value)
        return (len(objects) - 1,)

    def near(value):
        if isinstance(value, dict):
            return {key: near(item) for key, item in value.items()}
        return objects[value[0]] if isinstance(value, tuple) else value

    script = fusion.root / "Scripts/Comp/Motion Denoise" / f"{entry}.py"
    command, pipes = [python, "-I", Path(__file__).with_name("far_resolve.py"), script], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipes, stdout=pipes, text=True) as process:
        for owner, use in map(ast.literal_eval, process.stdout):
            answer = getattr(near(owner), use) if isinstance(use, str) else near(owner)(*map(near, use))
            print(ascii(far(answer)), file=process.stdin, flush=True)
    assert process.returncode == 0


@pytest.fixture
def python(fusion, monkeypatch):
    monkeypatch.delenv("PYTHONHOME")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    return need_python("3.6")


def test_denoise_works_in_python_3_6(fusion, python):
    comp = fusion.open(footage(), handle=3, length=6)
    choose_in(python, fusion, "Denoise")
    assert fusion.messages == []
    assert_shows_result(comp, next(fusion.temp.iterdir()), range(6))


def test_the_self_test_passes_in_python_3_6(fusion, python):
    fusion.open(footage())
    choose_in(python, fusion, "Self-Test")
    assert fusion.messages[0].endswith("The self-test passed.")
