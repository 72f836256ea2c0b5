"""Boards, marks and roles under sweeps, variants, `set`, the diff, `tune` and each bot."""

import shutil

import pytest

from support.whole_games.designs import GAMES

BEASTS = (GAMES / "boards/beasts.toml").read_text(encoding="utf-8").replace(', "best"]', "]")
BEASTS = BEASTS.replace("1..3", "2..3")
HEX = (
    (GAMES / "boards/hex.toml")
    .read_text(encoding="utf-8")
    .replace("players = 2", "players = 2\nbots = ['random']")
)
HUNTERS = "duel.role_share(bot='random', role='Hunters')"


@pytest.fixture(autouse=True)
def sheets(designer):
    shutil.copytree(
        GAMES / "boards", designer.root / "designs", ignore=shutil.ignore_patterns("*.toml")
    )


def test_a_sweep_over_the_size_of_a_board(designer):
    design = HEX.replace("players = 2", "players = 2\nsweep.side = '1..3'")
    assert designer.exact(
        design, *(f"hex.win(bot='random', seat=1, side={n})" for n in (1, 2, 3))
    ) == ["1", "1/2", "2/3"]


def test_a_variant_sets_a_lasting_effect(designer):
    effect = "when my summoned(beast): beast.ready = 1"
    variant = f"{BEASTS}[variant.slow]\ncomponents.clans.set.Hunters.effect = 'when my summoned(beast): nothing'\n"
    (usual,), (slow,) = (designer.exact(variant, HUNTERS, *it) for it in ([], ["--variant=slow"]))
    assert [slow] == designer.exact(BEASTS.replace(effect, ""), HUNTERS) != [usual]


def test_a_variant_sets_a_links_length(designer):
    design = (
        (GAMES / "boards/routes.toml").read_text(encoding="utf-8").partition("[analysis.claim]")[0]
    )
    design += "[variant.far]\ncomponents.routes.set.Alder-Brock.cars = 30\n"
    found = [
        designer.exact(design, "distance('Alder', 'Brock')", *it) for it in ([], ["--variant=far"])
    ]
    assert found == [["2"], ["5"]]


def test_the_diff_names_the_cell_and_the_role(designer):
    goal = f'[goal.even]\nvalue = "{HUNTERS}"\nmin = "45%"\n'
    designer.write(BEASTS + goal)
    designer.commit()
    designer.write((BEASTS + goal).replace("life = 4", "life = 7"))
    done = designer.run("diff", "HEAD")
    assert "Hunters" in done.out
    assert "Life" in done.out or "life" in done.out
    assert "fixed" in done.out


@pytest.mark.slow
def test_tune_evens_a_role(designer):
    design = BEASTS.replace("life = 4", "life = '=hunters'") + (
        f'[params]\nhunters = 4\n[goal.even]\nvalue = "{HUNTERS}"\nmin = "45%"\nmax = "75%"\n[tune]\nvary.hunters = "3..9"\n'
    )
    path = designer.write(design)
    assert designer.run("tune", path, "--write").status == 0
    assert "hunters = 4" not in designer.read("designs/game.toml")
    assert designer.run("check").status == 0


@pytest.mark.slow
def test_the_learner_and_search_play_well_with_marks_and_order(designer):
    design = BEASTS.replace(
        '["random"]',
        '["random", "learner", "search"]\ntraining = 0.05\ntrials = 800\nsearch_budget = 100',
    )
    design = design.replace('{ holds = "beasts" }', '{ holds = "beasts", ordered = true }')
    found = designer.figures(
        design, *(f"duel.beats(bot='{it}', other='random')" for it in ("learner", "search"))
    )
    assert min(it["interval"][0] for it in found) > 0.55


def test_the_page_says_which_roles_win(designer):
    designer.write(BEASTS)
    designer.build()
    (page,) = (designer.root / "build").rglob("games/game/index.html")
    assert "Hunters least (" in page.read_text(encoding="utf-8")
