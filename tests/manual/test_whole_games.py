"""The pages about whole games show what really happens.

With `BALANCEBOOK_REWRITE_MANUAL=1`, the step-by-step pages' transcripts are written afresh.
"""

import os
import re
import shlex

import pytest

from balancebook.engines.games.rules.reader import _USAGE as STATEMENTS
from support import ROOT

# Each with its design, and some text that only the last step puts there.
STEPS = {
    "whole-games": ("pearls", "eels = 3"),
    "learn/board-game": ("meadow", "c . g g"),
    "learn/card-duel": ("brawl", "announce died"),
}
REFERENCES = [
    (ROOT / f"docs/{it}.md").read_text(encoding="utf-8") for it in ("rules", "boards", "cards")
]
# Each with its page's first design, as far as the last blank line or else the start of its rules.
EXAMPLES = {
    rules: re.search(r'```toml\n(.*?rules = """\n(?:rule .*?\n\n)?)', page, re.DOTALL)[1]
    for page in REFERENCES
    for rules in re.findall(r"```text\n(.*?)```", page, re.DOTALL)
}


def transcript(designer, shown):
    """What the block's command prints. A block that ends in `…` keeps its number of lines."""
    command, *lines = shown.splitlines()
    done = designer.run(*shlex.split(command.removeprefix("$ balancebook ")))
    assert (done.status, done.err) == (int("missed" in done.out and " check " in command), "")
    printed = done.out.splitlines()
    if lines[-1:] == ["…"]:
        printed = [*printed[: len(lines) - 1], "…"]
    return "\n".join([command, *printed, ""])


@pytest.mark.parametrize("name", STEPS)
def test_the_steps_print_what_they_show(designer, name):
    page, design = ROOT / f"docs/{name}.md", f"designs/{STEPS[name][0]}.toml"

    def followed(step):
        language, block, old, new = step.groups()
        if language == "console":
            return f"```console\n{transcript(designer, block)}```"
        if language == "toml":
            designer.write(block, design)
        elif language == "text":
            designer.write(designer.read(design) + block, design)
        else:
            assert designer.read(design).count(old) == 1
            designer.write(designer.read(design).replace(old, new), design)
        return step[0]

    steps = r"```(toml|text|console)\n(.*?)```|[Cc]hange\s`(.*?)` to `(.*?)`"
    real = re.sub(steps, followed, page.read_text(encoding="utf-8"), flags=re.DOTALL)
    if os.environ.get("BALANCEBOOK_REWRITE_MANUAL"):
        page.write_text(real, encoding="utf-8")
    assert page.read_text(encoding="utf-8") == real
    assert STEPS[name][1] in designer.read(design)
    assert designer.run("check").status == 0


@pytest.mark.parametrize("rules", EXAMPLES, ids=lambda rules: rules.splitlines()[0])
def test_an_example_of_a_statement_ends_as_it_says(designer, rules):
    analysis = re.search(r"\[analysis\.(\w+)", EXAMPLES[rules])[1]
    claim = re.search(r"^# Now (.*)\n\Z", rules, re.MULTILINE)[1]
    design = designer.write(f'{EXAMPLES[rules]}{rules}"""\nask.holds = "{claim}"\n')
    done = designer.run("eval", design, f"{analysis}.holds(bot='random')", "--json")
    assert (done.status, done.err) == (0, "")
    assert done.json[0]["exact"] == "1"


def without_an_example(examples):
    text = "".join([*examples, *EXAMPLES.values()])
    starts = re.findall(r"(?:^|[:;]|effect = .) *(\w+)", text, re.MULTILINE)
    return set(STATEMENTS) - set(starts)


def test_every_statement_has_an_example():
    assert without_an_example(EXAMPLES) == set()


def test_a_statement_with_no_example_is_noticed():
    assert without_an_example(it for it in EXAMPLES if "show " not in it) == {"show"}
