"""The table of instructions and what is made from it. Nothing that is unknown passes in silence."""

import os
import subprocess
import sys
from dataclasses import dataclass, replace
from fractions import Fraction

import pytest

from balancebook.engines.games.compiler.assembly.assembler import Assembler
from balancebook.engines.games.compiler.build import compile_game
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.values import Ratio
from balancebook.engines.games.machine import bulk, interpreter, rows
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.disassembler import disassemble
from balancebook.engines.games.program.verifier import InvalidProgram, verify
from balancebook.engines.games.rules import checks
from balancebook.engines.games.rules import statements as st
from balancebook.engines.jit.cache import sources_of
from balancebook.kinds.game.setup import definition_of
from balancebook.study.questions import open_design
from support import ROOT
from support.whole_games.designs import GAMES, game
from support.whole_games.small_game import played, program_of

ENGINE = ROOT / "generator/balancebook/engines/games"


@pytest.fixture(scope="module")
def pig():
    return program_of(GAMES / "pig.toml")


def test_each_instruction_has_its_own_name_and_one_place_in_the_interpreter():
    assert [getattr(i, it.name) for it in i.TABLE] == list(range(len(i.TABLE)))
    quick = {it.name for it in i.TABLE} & {*interpreter.interpret.__code__.co_names}
    in_bulk = {it.name for it in i.TABLE} & {*bulk.execute.py_func.__code__.co_names}
    in_bulk -= {"FIND_SLOT", "SORT_RUNS"}  # the first and the last that it hands on
    assert in_bulk == {i.TABLE[it].name for it in bulk.OPCODES}
    on_rows = {it.name for it in i.TABLE} & {*rows.execute.__code__.co_names}
    assert on_rows == {i.TABLE[it].name for it in rows.OPCODES}
    assert sorted([*quick, *in_bulk, *on_rows]) == sorted(it.name for it in i.TABLE)


def changed(program, op, place, value):
    """With one part of the first such instruction replaced."""
    pc = next(n for n, it in enumerate(program.code) if it[0] == op)
    row = (*program.code[pc][:place], value, *program.code[pc][place + 1 :])
    return replace(program, code=[*program.code[:pc], row, *program.code[pc + 1 :]])


@pytest.mark.parametrize(
    ("op", "place", "value", "mistake"),
    [
        (i.MOVE, 0, len(i.TABLE), "unknown opcode"),
        (i.MOVE, 1, r.SEATS, "writes where it may not"),
        (i.MOVE, 1, 10**5, "writes where it may not"),
        (i.MOVE, 2, 10**5, "reads outside memory"),
        (i.MOVE, 3, 1, "too many operands"),
        (i.JUMP, 1, 10**5, "names no instruction"),
        (i.ROLL, 5, 1, "no list of live regions"),
        (i.CHOOSE, 4, 0, "no BEGIN"),
    ],
)
def test_the_verifier_refuses(pig, op, place, value, mistake):
    verify(pig)
    with pytest.raises(InvalidProgram, match=mistake):
        verify(changed(pig, op, place, value))


def test_the_disassembler_shows_each_line_of_the_rules_with_its_instructions(designer):
    program = program_of(designer.write(game("pot += roll(d6)", "table.pot = 0", 1)))
    assert disassemble(program).splitlines()[:6] == [
        "; pot += roll(d6)",
        "     0  ROLL m[51], 6, live(pot ×1)",
        "     1  NOTE 2, 255, 0, m[51], [0 1 2 3 4 5 …]",
        "     2  LOAD m[52], [1 2 3 4 5 6 …], m[51]",
        "     3  ADD m[53], pot, m[52]",
        "     4  SET pot, 0, m[53]",
    ]


def test_an_unknown_opcode_raises(pig):
    with pytest.raises(NotImplementedError, match="no instruction 99"):
        played(changed(pig, i.ROLL, 0, 99))


def test_an_unknown_statement_raises_in_the_checks_and_in_the_compiler(monkeypatch):
    @dataclass(frozen=True, eq=False)
    class Shuffle(st.Statement):
        pass

    design = open_design(GAMES / "pig.toml", None, {})
    (analysis,) = design.analyses.values()
    rules = definition_of(analysis.specs[0][1], design.scope)
    rules = replace(
        rules, main=replace(rules.main, body=(Shuffle(rules.main.at), *rules.main.body))
    )
    with pytest.raises(NotImplementedError, match="no checks for Shuffle"):
        compile_game(rules)
    usual = checks.Checker.statement
    monkeypatch.setattr(
        checks.Checker,
        "statement",
        lambda self, it, known, at: (
            known if isinstance(it, Shuffle) else usual(self, it, known, at)
        ),
    )
    with pytest.raises(NotImplementedError, match="cannot compile Shuffle"):
        compile_game(rules)


def test_an_unknown_function_or_operator_raises():
    asm = Assembler(None, 100, None)
    assert scalars.function(asm, "abs", [Ratio(-4)]) == Ratio(Fraction(4))
    with pytest.raises(NotImplementedError):
        scalars.function(asm, "cube", [Ratio(4)])
    with pytest.raises(NotImplementedError):
        scalars.calculate(asm, "@", Ratio(4), Ratio(2))


@pytest.mark.parametrize(
    ("file", "others"),
    [
        ("machine/interpreter.py", ("bots", "play", "solving")),
        ("play/driver.py", ("learner", "search", "solving", "interpreter.py")),
        ("bots/learner/bot.py", ("search", "solving")),
        ("bots/search/tree.py", ("learner", "solving")),
    ],
)
def test_each_part_is_compiled_without_the_others(file, others):
    parts = {part for it in sources_of(ENGINE / file) for part in it.parts}
    assert not parts & {*others}


def test_random_play_compiles_no_bot_and_no_solver():
    script = f"""
from balancebook.cli import main
from balancebook.engines.jit import callbacks
import sys
sys.argv[1:] = ["play", {str(GAMES / "pig.toml")!r}, "--seats", "random,random"]
try:
    main()
finally:
    print(sorted(function.__name__ for function, _ in callbacks._compiled))
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "wins" in printed
    assert printed.endswith("['interpret']\n")


def test_the_developers_guide_shows_a_real_program(designer):
    guide = (ROOT / "docs/developing.md").read_text(encoding="utf-8").split("## One whole game")[1]
    design, listing = (guide.split(f"```{it}\n")[1].split("```")[0] for it in ("toml", "text"))
    command = [sys.executable, "-m", "balancebook.cli.disassemble", designer.write(design)]
    assert listing in subprocess.check_output(
        command, encoding="utf-8", env={**os.environ, "PYTHONUTF8": "1"}
    )
