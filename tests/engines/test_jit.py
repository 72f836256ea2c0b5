"""The cache of compiled code, records and random numbers."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest
from numba.core.dispatcher import Dispatcher

import balancebook
from balancebook.engines.jit import cache
from balancebook.engines.jit.compiler import entry
from balancebook.engines.jit.records import Record, Storage, Vector, blank
from balancebook.engines.jit.rng import random_bits
from balancebook.engines.territory import simulation, solver


@pytest.mark.slow
def test_compiled_code_is_reused_and_a_damaged_copy_is_not(tmp_path):
    (tmp_path / "tiny.py").write_text(
        "from balancebook.engines.jit.compiler import entry\n"
        "@entry\ndef double(n):\n    return 2 * n\n"
    )

    def run(home):
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(home), "NUMBA_DEBUG_CACHE": "1"}
        command = [sys.executable, "-c", "import tiny; print(tiny.double(21))"]
        printed = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
        assert printed.endswith("42\n")
        return "data loaded" in printed

    assert [run(tmp_path / "cache"), run(tmp_path / "cache")] == [False, True]
    (code,) = tmp_path.rglob("*.nbc")
    code.write_bytes(code.read_bytes()[:-200] + bytes(200))
    assert not run(tmp_path / "cache")
    assert not run(code / "unwritable")
    assert len(list(tmp_path.rglob("*.nbc"))) == 1


def test_an_edit_to_a_constant_in_an_imported_file_compiles_again(tmp_path):
    package = shutil.copytree(Path(balancebook.__file__).parent, tmp_path / "balancebook")
    (package / "core/answer.py").write_text("ANSWER = 41\n")
    (package / "engines/helper.py").write_text(
        "from balancebook.core import answer\n"
        "from balancebook.engines.jit.compiler import compiled\n"
        "@compiled\ndef helper():\n    return answer.ANSWER\n"
    )
    (tmp_path / "tiny.py").write_text(
        "from balancebook.engines.helper import helper\n"
        "from balancebook.engines.jit.compiler import entry\n"
        "@entry\ndef ask():\n    return helper()\n"
    )

    def run():
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", "import tiny; print(tiny.ask())"]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert run() == "41\n"
    (package / "core/answer.py").write_text("ANSWER = 42\n")
    assert run() == "42\n"


@pytest.mark.parametrize("module", [simulation, solver])
def test_the_key_covers_every_compiled_function_that_a_module_can_reach(module):
    reached, waiting = set(), [vars(module)]
    while waiting:
        for function in waiting.pop().values():
            if isinstance(function, Dispatcher) and function not in reached:
                reached.add(function)
                waiting.append(function.py_func.__globals__)
    files = {Path(function.py_func.__code__.co_filename) for function in reached}
    assert {file.parent.name for file in files} >= {"jit", "territory"}
    assert files <= cache.sources_of(Path(module.__file__))


class Tally(Record):
    count: int
    seen: Annotated[Vector[int], Storage(np.int16, 3)]
    rng: Annotated[Vector[np.uint64], Storage(np.uint64, 1)]


@entry
def draw_once(tally):
    tally.seen[tally.count] = 7
    tally.count += 1
    return random_bits(tally.rng)


def test_python_and_compiled_code_share_a_record_and_the_generator_is_splitmix64():
    tally = blank(Tally)
    tally.rng[0] = 1234567
    # The published first outputs of SplitMix64 for this seed.
    assert [draw_once(tally), draw_once(tally)] == [6457827717110365317, 3203168211198807973]
    assert (tally.count, tally.seen.tolist(), tally.seen.dtype) == (2, [7, 7, 0], np.int16)


def test_a_field_that_numpy_would_hide_is_refused():
    with pytest.raises(TypeError, match="`size`"):

        class Hidden(Record):
            size: int
