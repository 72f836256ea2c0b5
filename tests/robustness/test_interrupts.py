"""Ctrl-C and failing disks, at awkward moments."""

import errno
import os
import signal
import subprocess
import sys
from functools import partial

import pytest

SHEET = "name,cost\nImp,1\nOgre,3\n"
TWO_FILES = """params.tax = 0
components.units.file = "units.csv"
goal.total = { value = "sum(units.cost)", min = 6, max = 6 }
goal.tax = { value = "tax", min = 1 }
tune.vary = { tax = "0..1", "units.Imp.cost" = "1..3" }
"""
# Presses Ctrl-C as a module is about to be imported.
INTERRUPTED = """
import signal, sys
module = sys.argv.pop()
sys.addaudithook(lambda event, it: event == "import" and it[0] == module and signal.raise_signal(signal.SIGINT))
from balancebook.cli import main
main()
"""
HELPED = """
import multiprocessing, os, signal
from balancebook.study.run.workers import init_worker_process, start_helper
helper = multiprocessing.get_context("spawn").Process(target=init_worker_process)
start_helper(helper)
os.kill(helper.pid, signal.SIGINT)
helper.join()
raise SystemExit(helper.exitcode)
"""


def python(*arguments):
    # A shell ignores Ctrl-C in its background jobs, and the command would inherit that.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    done = subprocess.run(
        [sys.executable, "-c", *arguments], capture_output=True, preexec_fn=listen
    )
    return done.returncode, done.stderr


@pytest.mark.parametrize("module", ["multiprocessing", "typer", "pydantic"])
def test_ctrl_c_at_start_up_is_quiet(module):
    assert python(INTERRUPTED, "--version", module) == (130, b"")


def test_ctrl_c_does_not_reach_a_helper_that_is_starting():
    assert python(HELPED) == (0, b"")


def locked():
    raise PermissionError(errno.EACCES, "The file is open in another program")


@pytest.mark.parametrize("victim", ["game.toml", "units.csv"])
@pytest.mark.parametrize(
    ("trouble", "status", "is_written"),
    [(locked, 2, False), (partial(signal.raise_signal, signal.SIGINT), 0, True)],
)
def test_tune_writes_both_files_or_neither(
    designer, monkeypatch, victim, trouble, status, is_written
):
    def replace(source, target, usual=os.replace):
        if os.path.basename(target) == victim:
            trouble()
        usual(source, target)

    designer.write(SHEET, "designs/units.csv")
    monkeypatch.setattr(os, "replace", replace)
    assert designer.run("tune", designer.write(TWO_FILES), "--write", "--jobs=1").status == status
    tuned = [TWO_FILES.replace("tax = 0", "tax = 1"), SHEET.replace("Imp,1", "Imp,3")]
    found = [designer.read(f"designs/{it}") for it in ("game.toml", "units.csv")]
    assert found == (tuned if is_written else [TWO_FILES, SHEET])
    assert not list(designer.root.rglob(".writing-*"))
