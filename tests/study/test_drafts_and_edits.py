"""`--draft`, and how little an edit costs."""

import pytest

from balancebook.engines.games.bots.learner.training import Trainee
from balancebook.engines.games.league import pairings, simulated
from balancebook.engines.games.league.learners import Learners
from balancebook.study.run.progress import Forecast
from support.samples import SMALL
from support.whole_games.designs import game

SAMPLED = (
    SMALL
    + 'method = "simulate"\ntrials = 20_000\n[goal.g]\nvalue = "deal.tie(taken=2)"\nmax = "50%"'
)
DICE = game(
    """repeat 3:
  each player:
    choose road:
      "Safe": gold += 3
      "Bold": gold += roll(d8)""",
    "player.gold = 0\nscore = 'gold'\nmethod = 'simulate'\nbots = ['random', 'safe', 'learner']\nstrategy.safe.road = ['Safe']",
)
RICH = "\n[variant.rich]\nanalysis.g.player.gold = 1\n"


def test_a_draft_has_a_tenth_of_the_trials_and_says_so(designer):
    asked = "deal.tie(taken=2)"
    (draft,), (full,) = (designer.figures(SAMPLED, asked, *it) for it in (["--draft"], []))
    assert (draft["trials"], draft["draft"]) == (2_000, True)
    assert (full["trials"], "draft" in full) == (20_000, False)
    assert "[draft]" in designer.run("eval", "designs/game.toml", asked, "--draft").out
    assert designer.run("check", "--draft", "--json").json["games"][0]["goals"][0]["draft"]
    assert "draft" not in designer.run("check").out
    for flags, is_marked in ((["--draft"], True), ([], False)):
        designer.build(*flags)
        for page in ("index", "games/game", "playtester-sheets/game"):
            assert ("Draft figures." in designer.read(f"site/{page}.md")) == is_marked
    refused = designer.run("publish", "1.0", "--draft")
    assert (refused.status, "a draft cannot be published" in refused.err) == (2, True)


def test_an_exact_figure_is_no_draft(designer):
    (found,) = designer.figures(SMALL, "deal.tie(taken=2)", "--draft")
    assert (found["exact"], "draft" in found) == ("1/3", False)


@pytest.fixture
def work(monkeypatch, hasty_learners, tmp_path):
    """Each training that is done, and the bots of each line-up that is simulated."""
    monkeypatch.setenv("BALANCEBOOK_CACHE", str(tmp_path / "cache"))
    done = []

    def spy(owner, name, what):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *it: done.append(what(*it)) or real(*it))

    spy(Trainee, "train", lambda *_: {"training"})
    spy(simulated, "tallies", lambda arena, simulator, line_up, *_: set(line_up))
    spy(pairings, "simulated", lambda arena, simulator, line_ups, *_: set(line_ups[0]))
    return done


def checked(designer, design):
    designer.write(design)
    return designer.run("check", "--json", "--jobs=1").json


def test_words_train_nothing_and_a_strategy_plays_only_its_own_games(
    designer, work, monkeypatch, tmp_path
):
    checked(designer, DICE + RICH)
    assert {"training"} in work
    work.clear()
    reworded = DICE.replace(
        "players = 2", "players = 2\nlabels.road = 'Which way?'\nhow_to_play = 'Go.'"
    )
    reworded = reworded.replace(
        "  each player:", '  # A comment.\n  say "Off we go."\n  each player:'
    )
    checked(
        designer,
        reworded + RICH + "[goal.g]\nvalue = \"g.beats(bot='learner', other='safe')\"\nmin = 0",
    )
    assert work == []

    bolder = DICE.replace("'safe', ", "'safe', 'bold', ").replace(
        "strategy.safe", "strategy.bold.road = ['Bold if gold < 9']\nstrategy.safe"
    )
    bolder += "[goal.g]\nvalue = 'g.beats'\nmin = 0\n[goal.h]\nvalue = 'g.edge'\nmax = 1"
    found = checked(designer, bolder)
    # All that is trained is a best reply to the new strategy, for each of the four learners.
    assert work.count({"training"}) == 4
    assert all("bold" in it for it in work if it != {"training"})
    monkeypatch.setenv("BALANCEBOOK_CACHE", str(tmp_path / "empty"))
    assert checked(designer, bolder) == found


def test_strategies_that_swap_names_swap_results(designer):
    def ahead(first, second):
        keys = f"strategy.{first}.n = [1]\nstrategy.{second}.n = [2]\nbots = ['a', 'b']"
        design = game(
            "each player:\n  choose n from 1..2\n  gold = n",
            f"player.gold = 0\nscore = 'gold'\nmethod = 'simulate'\ntrials = 100\n{keys}",
        )
        return designer.figures(design, "g.beats(bot='a', other='b')")[0]["value"]

    assert [ahead("a", "b"), ahead("b", "a")] == [0, 1]


def test_an_interrupted_run_keeps_what_it_had_finished(designer, work, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    designer.write(DICE)
    asked = ("eval", "designs/game.toml", "g.skill", "--jobs=1")
    with monkeypatch.context() as patch:
        patch.setattr(pairings, "simulated", interrupt)
        assert designer.run(*asked).status == 130
    assert {"training"} in work
    work.clear()
    monkeypatch.setattr(Learners, "_train", interrupt)
    assert designer.run(*asked).status == 0
    assert {"learner", "random"} in work


def test_progress_names_what_is_running_and_the_time_left():
    said = []
    tasks = {"a": ("Pig", 100.0), "b": ("Hog", 100.0), "c": ("Sow", 160.0)}
    forecast = Forecast(lambda label, done, total: said.append(label), tasks)
    forecast.start("a")
    forecast.start("b")
    forecast.report()
    assert said == ["Working out Pig and Hog: about 3 minutes left"]
