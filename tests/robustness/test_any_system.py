"""A design gets one verdict on every system and every Python."""

import unicodedata

import pytest

DECK = """components.deck.file = '{}'
analysis.a = {{ kind = "odds", ask.dear = "deal(deck).cost > 1" }}
goal.g = {{ value = "a.dear", max = "50%" }}"""
HALF_DEAR, ALL_DEAR = "name,cost\nImp,1\nOgre,3\n", "name,cost\nOgre,3\n"
TOML_1_1 = """title = "Caf\\xe9"
params = {
  # A line for each, and a comma after the last.
  sides = 6,
  need = 5,
}
analysis.a = {
  kind = "odds",
  ask.hit = "roll(d(sides)) >= need",
}
goal.g = { value = "a.hit", min = "50%", max = "50%" }
tune.vary.need = "1..6"
"""


def test_toml_1_1_is_read_located_and_tuned(designer):
    assert designer.checked(TOML_1_1)["title"] == "Café"
    assert designer.exact(TOML_1_1, "a.hit") == ["1/3"]
    (error,) = designer.errors(TOML_1_1.replace(">= need", ">= ned"))
    assert error.startswith("designs/game.toml:9: analysis.a.ask.hit")
    assert designer.run("tune", designer.write(TOML_1_1), "--write").status == 0
    assert designer.read("designs/game.toml") == TOML_1_1.replace("need = 5", "need = 4")


@pytest.mark.parametrize(
    ("on_disk", "written"),
    [
        ("cards.csv", "Cards.CSV"),
        ("data/old/cards.csv", "Data\\OLD\\cards.csv"),
        ("cards.csv", "../Designs/cards.csv"),
        (unicodedata.normalize("NFD", "pièces/dés.csv"), "PIÈCES/Dés.csv"),
        ("data/cards.csv", "data./cards.csv "),
    ],
)
def test_a_file_is_found_as_windows_or_macos_would_find_it(designer, on_disk, written):
    designer.write(HALF_DEAR, f"designs/{on_disk}")
    assert designer.exact(DECK.format(written), "a.dear") == ["1/2"]


def test_an_accent_is_part_of_a_name(designer):
    designer.write(HALF_DEAR, "designs/dés.csv")
    assert "did you mean `dés.csv`?" in designer.errors(DECK.format("des.csv"))[0]


def test_among_files_that_differ_by_capitals_only_an_exact_name_will_do(designer):
    designer.write(HALF_DEAR, "designs/cards.csv")
    if (designer.root / "designs/CARDS.csv").exists():
        return  # this disk cannot hold both
    assert designer.checked(DECK.format("Cards.csv"))["ok"]
    designer.write(ALL_DEAR, "designs/Cards.csv")
    assert not designer.checked(DECK.format("Cards.csv"))["ok"]
    assert "any of `Cards.csv`, `cards.csv`" in designer.errors(DECK.format("CARDS.csv"))[0]
