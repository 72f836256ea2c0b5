"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from fractions import Fraction

import pytest
from pydantic.json_schema import GenerateJsonSchema

from balancebook import kinds
from balancebook.kinds.kind import ChanceSpec
from balancebook.study.files import tables
from support import ROOT
from support.samples import BLAGGARDS

PAGES = {
    page.relative_to(ROOT).as_posix(): page
    for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
}
TEXTS = {name: page.read_text(encoding="utf-8") for name, page in PAGES.items()}


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(name for name in TEXTS if "```toml" in TEXTS[name]))
def test_example_designs_pass(designer, name):
    for design in re.findall(r"```toml\n(.*?)```", TEXTS[name], re.DOTALL):
        assert designer.checked(design)["ok"]


@pytest.mark.parametrize(
    "recipe", re.findall(r"```toml\n(.*?)```", TEXTS["docs/learn/cookbook.md"], re.DOTALL)
)
def test_recipes_give_the_answers_that_they_state(designer, recipe):
    expression, stated = re.search(r"^# (.*) = (.*)", recipe, re.MULTILINE).groups()
    (figure,) = designer.figures(recipe, expression)
    assert figure["value"] == pytest.approx(Fraction(stated), abs=1e-9)


def test_the_readmes_command_prints_what_it_says(designer, monkeypatch):
    monkeypatch.chdir(ROOT)
    command, output = re.search(r"\$ balancebook (.*)\n(.*\n)", TEXTS["README.md"]).groups()
    assert designer.run(*shlex.split(command)).out == output


def test_the_tutorial_goes_as_it_says(designer, monkeypatch):
    text, printed = TEXTS["docs/learn/tutorial.md"], ""
    blocks = r"```(sh|toml|console)\n(.*?)```|change `(.*?)` to `(.*?)`"
    for language, block, old, new in re.findall(blocks, text, re.DOTALL):
        if language == "toml" or old:
            designer.write(
                block or designer.read("designs/raid.toml").replace(old, new), "designs/raid.toml"
            )
            continue
        for line in block.splitlines():
            if language == "console" and not line.startswith("$ "):
                assert line in printed
                continue
            program, *arguments = shlex.split(line.removeprefix("$ "))
            if program == "cd":
                monkeypatch.chdir(root := designer.root / arguments[0])
                designer.root = root
            elif program == "git":
                designer.git(*arguments)
            else:
                done = designer.run(*arguments)
                assert done.status == ("diff" in arguments), done.err
                printed = done.out
    assert "Dragon Raid" in designer.git("show", "gh-pages:1.0/games/raid/index.html")


def test_the_readmes_diff_is_real(designer):
    after = designer.write(BLAGGARDS.replace("tens = 2\n", "tens = 1\n"))
    quoted = re.search(r"```text\n(.*?)```", TEXTS["README.md"], re.DOTALL)[1]
    assert quoted in designer.run("diff", ROOT / "designs/blaggards.toml", after).out


def test_the_example_spreadsheet_is_read_as_it_says(designer):
    sheet, design, said, *_ = re.findall(
        r"```text\n(.*?)```", TEXTS["docs/spreadsheets.md"], re.DOTALL
    )
    designer.write(sheet, "designs/harbour.csv")
    assert designer.checked(design)["files"][0]["text"] == said.strip()


def keys_of(model):
    """A table's keys, with those of every table inside it."""
    schema = model.model_json_schema(schema_generator=WithoutDefaults)
    tables = [schema, *schema.get("$defs", {}).values()]
    return {key for table in tables for key in table.get("properties", ())}


class WithoutDefaults(GenerateJsonSchema):
    def default_schema(self, schema):
        return self.generate_inner(schema["schema"])


def undocumented(names, page):
    """A name counts only in the prose or tables, as `name`, `name(…)`, `name = …` or `a.name`."""
    prose = re.sub(r"```.*?```", "", page, flags=re.DOTALL)
    spans = " ".join(re.findall(r"`[^`]+`", prose))
    return [it for it in sorted(names) if not re.search(rf"[`.{{,] ?{it}(?=[`(.,]| [=}}])", spans)]


@pytest.mark.parametrize("kind", kinds.names())
def test_every_key_and_figure_of_a_kind_is_on_its_page(kind):
    spec = kinds.find(kind).Spec
    own_keys = keys_of(spec) - keys_of(ChanceSpec)
    assert undocumented([*own_keys, *spec.FIGURES], TEXTS[f"docs/kinds/{kind}.md"]) == []


@pytest.mark.parametrize(
    ("table", "page"),
    [
        (ChanceSpec, "designs"),
        (tables.ComponentTable, "designs boards"),
        (tables.GoalTable, "designs"),
        (tables.PlaytestTable, "playtests"),
        (tables.TuneTable, "tuning"),
    ],
)
def test_every_shared_key_is_in_the_manual(table, page):
    text = "".join(TEXTS[f"docs/{it}.md"] for it in page.split())
    assert undocumented(keys_of(table), text) == []


def test_an_inner_key_that_a_page_leaves_out_is_noticed():
    keys, page = keys_of(kinds.find("territory").Spec), TEXTS["docs/kinds/territory.md"]
    assert "vanishes_after" in undocumented(keys, page.replace("vanishes_after", "gone"))


def test_links_lead_to_files():
    for name, text in TEXTS.items():
        for target in re.findall(r"\]\((?!http)([^)#]+)", text):
            assert (PAGES[name].parent / target).exists(), f"{name}: {target}"
