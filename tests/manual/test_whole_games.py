"""The pages about whole games show what really happens.

With `BALANCEBOOK_REWRITE_MANUAL=1`, the step-by-step page's transcripts are written afresh.
"""

import os
import re
import shlex

import pytest

from balancebook.engines.games.rules.reader import _USAGE as STATEMENTS
from support import ROOT

STEPS = ROOT / "docs/whole-games.md"
REFERENCE = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```text\n(.*?)```", REFERENCE, re.DOTALL)
DESIGN = "designs/pearls.toml"


def transcript(designer, shown):
    """What the block's command prints. A block that ends in `…` keeps its number of lines."""
    command, *lines = shown.splitlines()
    done = designer.run(*shlex.split(command.removeprefix("$ balancebook ")))
    assert (done.status, done.err) == (int("missed" in done.out and " check " in command), "")
    printed = done.out.splitlines()
    if lines[-1:] == ["…"]:
        printed = [*printed[: len(lines) - 1], "…"]
    return "\n".join([command, *printed, ""])


def test_the_steps_print_what_they_show(designer):
    def followed(step):
        language, block, old, new = step.groups()
        if language == "console":
            return f"```console\n{transcript(designer, block)}```"
        if language == "toml":
            designer.write(block, DESIGN)
        elif language == "text":
            designer.write(designer.read(DESIGN) + block, DESIGN)
        else:
            assert designer.read(DESIGN).count(old) == 1
            designer.write(designer.read(DESIGN).replace(old, new), DESIGN)
        return step[0]

    steps = r"```(toml|text|console)\n(.*?)```|[Cc]hange\s`(.*?)` to `(.*?)`"
    real = re.sub(steps, followed, STEPS.read_text(encoding="utf-8"), flags=re.DOTALL)
    if os.environ.get("BALANCEBOOK_REWRITE_MANUAL"):
        STEPS.write_text(real, encoding="utf-8")
    assert STEPS.read_text(encoding="utf-8") == real
    assert "eels = 3" in designer.read(DESIGN)
    assert designer.run("check").status == 0


@pytest.mark.parametrize("rules", EXAMPLES, ids=lambda rules: rules.splitlines()[0])
def test_an_example_of_a_statement_ends_as_it_says(designer, rules):
    keys = re.search(r"```toml\n(.*?)rules = ", REFERENCE, re.DOTALL)[1]
    claim = re.search(r"^# Now (.*)\n\Z", rules, re.MULTILINE)[1]
    design = designer.write(f'{keys}ask.holds = "{claim}"\nrules = """\n{rules}"""\n')
    done = designer.run("eval", design, "market.holds(bot='random')", "--json")
    assert (done.status, done.err) == (0, "")
    assert done.json[0]["exact"] == "1"


def without_an_example(examples):
    starts = re.findall(r"(?:^|[:;]) *(\w+)", "".join(examples), re.MULTILINE)
    return set(STATEMENTS) - set(starts)


def test_every_statement_has_an_example():
    assert without_an_example(EXAMPLES) == set()


def test_a_statement_with_no_example_is_noticed():
    assert without_an_example(it for it in EXAMPLES if "show " not in it) == {"show"}
