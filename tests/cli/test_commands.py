"""The commands as separate processes."""

import os
import re
import signal
import subprocess
import sys
from functools import partial

import pytest

from balancebook import __version__
from support.samples import SMALL

COMMAND = [sys.executable, "-m", "balancebook"]
LONG = SMALL + 'method = "simulate"\ntrials = 100_000_000'
PLAYTEST = """
[analysis.attack]
kind = "odds"
ask.hit = "roll(d6) >= 4"
[playtest.club]
file = "log.csv"
figure = "attack.hit"
outcome = "hit == 1"
"""


def test_version_and_help(designer):
    assert designer.run("--version").out == f"balancebook {__version__}\n"
    for command in (
        "build",
        "serve",
        "check",
        "eval",
        "schema",
        "diff",
        "publish",
        "init",
        "review",
        "comment",
    ):
        assert command in designer.run("--help").out
        assert f"Usage: balancebook {command}" in designer.run(command, "--help").out


def test_eval_prints_for_people_and_for_programs(designer):
    file = designer.write(SMALL)
    assert designer.run("eval", file, "deal.tie(taken=2)", "-top").out.splitlines() == [
        "deal.tie(taken=2) = 33.333% (exact: 1/3)",
        "-top = −4 (exact)",
    ]
    assert designer.figures(SMALL, "top / 16") == [
        {
            "expression": "top / 16",
            "value": 0.25,
            "exact": "1/4",
            "method": "exact",
            "interval": None,
        }
    ]


def test_a_designers_text_cannot_drive_the_terminal(designer):
    designer.write('title = "a\\u001b[2J\\n::error::b"')
    assert designer.run("check").out.startswith("a [2J ::error::b (")


def test_a_cached_check_loads_no_heavy_library(designer):
    designer.write(SMALL + PLAYTEST)
    designer.write("hit\n1\n0\n1\n", "designs/log.csv")
    assert designer.run("check").status == 0
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "check"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "pydantic" in imported
    assert not re.search(r"\| +(numpy|scipy|pandas|altair|mkdocs)$", imported, re.MULTILINE)


def test_long_work_shows_progress_on_a_terminal(designer):
    pty = pytest.importorskip("pty")
    designer.write(LONG)
    screen, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "TTY_INTERACTIVE": "1"}
    # A shell ignores Ctrl+C in its background jobs, and the command would inherit that.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        [*COMMAND, "check"], stderr=terminal, env=environment, preexec_fn=listen
    ) as process:
        os.close(terminal)
        shown = b""
        while not re.search(rb"game: deal.*\d%", shown):
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    os.close(screen)


def test_check_keeps_a_games_report_until_one_of_its_files_changes(designer, monkeypatch):
    design = """components.deck.file = "deck.csv"\nanalysis.a = { kind = "odds", ask.dear = "deal(deck).cost > 1" }
goal.g = { value = "a.dear", max = "50%" }"""
    designer.write(design)
    designer.write("name,cost,num\nImp,1,1\nOgre,3,1\n", "designs/deck.csv")
    first = designer.run("check")
    with monkeypatch.context() as patch:
        patch.setattr("balancebook.study.games.read_design", None)
        assert designer.run("check") == first
    assert (first.status, "warning" in first.err) == (0, True)
    designer.write("name,cost\nImp,2\nOgre,3\n", "designs/deck.csv")
    assert designer.run("check").status == 1
    designer.write(design.replace("> 1", "> 2"))
    assert designer.run("check").status == 0


def test_redirected_output_is_utf_8_under_any_code_page(designer):
    command = [sys.executable, "-m", "balancebook", "eval", designer.write("params.x = -0.2"), "x"]
    done = subprocess.run(
        command, capture_output=True, env={**os.environ, "PYTHONIOENCODING": "cp1252"}
    )
    assert "= −0.2" in done.stdout.decode()
