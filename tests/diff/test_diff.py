"""The balance diff, in real repositories."""

import re

import pytest

from balancebook.study.run.runner import Runner
from support.samples import BLAGGARDS, GOAL, MET, MISSED, SMALL
from support.whole_games import designs

EVERY = MISSED.replace("(taken=2)", "")
FOLLOWING = MISSED.replace("top = 4", "top = 4\nslack = 0").replace(
    '"20%"', '"deal.tie(taken=1) + slack"'
)
SAMPLED = SMALL + 'method = "simulate"\ntrials = 100_000\n' + GOAL.replace("20%", "35%")


def between(designer, before, after, form="json"):
    files = designer.write(before, "old/game.toml"), designer.write(after, "new/game.toml")
    return designer.run("diff", *files, "--format", form)


def states(designer, *arguments):
    done = designer.run("diff", *arguments, "--format", "json")
    assert done.status in (0, 1), done.err
    return {game["id"]: game["state"] for game in done.json["games"]}


@pytest.mark.parametrize(
    ("before", "after", "state", "status"),
    [
        (MET, MISSED, "newly missed", 1),
        (MET, MISSED + 'level = "watch"', "newly missed", 0),
        (MISSED + 'level = "watch"', MISSED, "newly missed", 1),
        (SMALL, MISSED, "newly missed", 1),
        (MISSED, MET, "fixed", 0),
        (MISSED, MISSED, "still missed", 0),
        (MISSED, MISSED.replace("20%", "40%"), "loosened", 0),
        (MISSED, MET.replace("20%", "40%"), "loosened", 0),
        (MISSED, MISSED + 'level = "watch"', "loosened", 0),
        (MISSED, MISSED.replace("taken=2", "taken=1"), "redefined", 0),
        (MISSED, SMALL, "deleted", 0),
        (MET, MET.replace("20%", "10%"), "tightened", 0),
        (EVERY, EVERY.replace('"1..3"', "[1, 3]"), "loosened", 0),
        (FOLLOWING, FOLLOWING.replace("slack = 0", "slack = 0.5"), "loosened", 0),
        (SAMPLED, SAMPLED.replace("100_000", "50"), "now inconclusive", 0),
        (SAMPLED, SAMPLED.replace("100_000", "100_000\nseed = 1"), "unchanged", 0),
        (MET, MET.replace("Few", "Rare"), "unchanged", 0),
    ],
    ids=range(17),
)
def test_what_happened_to_a_goal(designer, before, after, state, status):
    done = between(designer, before, after)
    assert ([goal["state"] for goal in done.json["games"][0]["goals"]], done.status) == (
        [state],
        status,
    )
    assert ("fixed" in done.json["verdict"]) == (state == "fixed")


def test_breaking_a_goal_while_easing_it_says_both(designer):
    verdict = between(designer, MET, MISSED + 'level = "watch"').json["verdict"]
    assert verdict.startswith("1 goal newly missed (watch only), 1 goal loosened")


def test_the_verdict_comes_first_and_chances_move_in_points(designer):
    lines = between(designer, MET, MISSED, "text").out.splitlines()
    assert lines[0].startswith("1 goal newly missed; ")
    cells = [re.split(r"\s{2,}", line.strip()) for line in lines]
    assert ["newly missed", "Few ties", "0%", "33.3%", "+33.3 points", "at most 20%"] in cells
    assert ["params.top", "5", "4"] in cells
    assert ["gone", "Ties are impossible: the pieces add up to an odd number, 11."] in cells


def test_digits_are_added_until_a_tiny_change_shows(designer):
    curve = '[analysis.a]\nkind = "scoring"\nsizes = 1\ncurves.c = [%s]'
    assert re.search(
        r"total\(.*\) +2\.50001 +2\.50002 +\+0\.00001",
        between(designer, curve % 2.50001, curve % 2.50002, "text").out,
    )


def test_added_and_removed_figures_are_never_zero(designer):
    figures = between(designer, SMALL, SMALL.replace('"1..3"', '"2..4"')).json["games"][0][
        "figures"
    ]
    found = {f["name"]: (f["state"], f["before"], f["change"]) for f in figures}
    assert found["deal.tie(taken=4)"] == ("added", None, None)
    assert found["deal.tie(taken=1)"][0] == "removed"
    assert "deal.tie(taken=2)" not in found


def test_a_best_mix_that_is_not_unique_is_compared_by_its_range(designer):
    table = '[analysis.m]\nkind = "matrix"\nrows = %s\npayoffs = [[1, -1], [1, -1], [-1, %s]]'
    reordered = between(designer, table % (["a", "b", "c"], 1), table % (["b", "a", "c"], 1))
    assert reordered.json["games"][0]["figures"] == []
    edited = between(designer, table % (["a", "b", "c"], 1), table % (["a", "b", "c"], 3))
    names = {figure["name"].partition("(")[0] for figure in edited.json["games"][0]["figures"]}
    assert "m.mix_max" in names
    assert "m.mix" not in names


@pytest.mark.slow
def test_noise_is_seldom_reported_and_a_real_change_is(designer):
    design = BLAGGARDS[: BLAGGARDS.index("[variant.")].replace(
        'ties = "Pirates"', 'ties = "Pirates"\nmethod = "simulate"\ntrials = 20_000\nseed = SEED'
    )

    def changed(seed, edit=("", "")):
        sides = (
            design.replace("SEED", str(2 * seed)),
            design.replace("SEED", str(2 * seed + 1)).replace(*edit),
        )
        return between(designer, *sides).json["changed"]

    assert sum(changed(seed) for seed in range(100)) <= 10
    assert changed(0, ("twos = 4", "twos = 5"))


def test_markdown_stays_under_the_limit_and_keeps_the_verdict(designer):
    goals = "".join(
        GOAL.replace("goal.g", f"goal.g{n}").replace("Few ties", "語" * 200) for n in range(12)
    )
    for top in (5, 4):
        for game in range(40):
            designer.write(
                SMALL.replace("top = 4", f"top = {top}") + goals, f"designs/g{game}.toml"
            )
        if top == 5:
            designer.commit()
    text = designer.run("diff", "--format", "markdown").out
    assert 30_000 < len(text.encode()) < 65_536
    assert text.startswith("## ❌ Balance: 480 goals newly missed")
    assert "left out for space" in text


def test_a_designers_text_cannot_mention_anyone_or_break_the_table(designer):
    text = "@team #12 a|b\\n| <img src=x> `c` [d](http://e) </details> &#64;f"
    out = between(
        designer, MET, MISSED.replace("Few ties", text).replace("Small", text), "markdown"
    ).out
    assert not re.search(r"@\w|(?<!&)#12|<img|://|\[d|`|&#64;", out)
    (row,) = [line for line in out.splitlines() if line.startswith("| ❌")]
    assert row.count("|") == 7


def test_the_base_comes_from_git_and_nothing_is_touched(designer, monkeypatch):
    design = MET.replace('values = [1, 2, 3, "top"]', 'file = "../data/bag.csv"')
    designer.write(design)
    designer.write("name,value\nA,1\nB,2\nC,3\nD,5", "data/bag.csv")
    designer.commit()
    designer.git("switch", "-c", "idea")
    designer.write("name,value\nA,1\nB,2\nC,3\nD,4", "data/bag.csv")
    designer.commit()
    designer.write(design + "# staged")
    designer.git("add", "-A")
    before = designer.snapshot(".")
    done = designer.run("diff", "--format", "json")
    assert (done.status, designer.snapshot(".")) == (1, before)
    edit = {"key": "components.bag[D]", "before": "count 1, value 5", "after": "count 1, value 4"}
    assert done.json["games"][0]["inputs"] == [edit]
    assert designer.run("diff", "idea", "main").out.startswith("No goal newly missed, 1 goal fixed")

    monkeypatch.setattr(
        Runner, "_compute", lambda self, waiting: waiting and pytest.fail("computed again")
    )
    assert designer.run("diff", "HEAD").out.startswith("No change; 1 goal still missed.")


def test_added_removed_renamed_and_failed_games(designer):
    designer.write(BLAGGARDS, "designs/old name.toml")
    designer.write('title = "Gone"', "designs/gone.toml")
    designer.write(SMALL.replace("sides", "sids"), "designs/broken.toml")
    designer.git("init", "-b", "main")
    assert designer.run("diff").status == 2
    designer.commit()
    designer.git("rm", "designs/gone.toml")
    (designer.root / "designs/old name.toml").unlink()
    designer.write(BLAGGARDS.replace("tens = 2\n", "tens = 3\n"), "designs/deep/new.toml")
    designer.write(SMALL, "designs/broken.toml")
    designer.write('title = "Fresh"', "designs/fresh.toml")
    assert states(designer) == {
        "broken": "failed",
        "deep/new": "renamed",
        "fresh": "added",
        "gone": "removed",
    }
    assert (
        "HEAD:designs/broken.toml:10: analysis.deal.sids: unknown key"
        in designer.run("diff", "HEAD").out
    )


def test_no_commits_no_repository_and_a_project_in_a_subfolder(designer, monkeypatch):
    designer.write(SMALL, "games/designs/game.toml")
    monkeypatch.chdir("games")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(designer.root.parent))
    assert "run `git init`" in designer.run("diff").err
    designer.git("init", "-b", "main")
    assert states(designer) == {"game": "added"}
    designer.commit()
    designer.write(MET, "games/designs/game.toml")
    assert states(designer) == {"game": "changed"}
    assert "neither a file nor a git revision" in designer.run("diff", "--", "--output=x").err


def test_a_shallow_clone_says_what_to_fetch(designer, tmp_path, monkeypatch):
    designer.write(MET)
    designer.commit()
    designer.git("switch", "-c", "idea")
    designer.write(MISSED)
    designer.commit()
    designer.git("switch", "main")
    designer.git(
        "clone", "--depth=1", "--branch=idea", designer.root.as_uri(), tmp_path / "shallow"
    )
    monkeypatch.chdir(tmp_path / "shallow")
    done = designer.run("diff")
    assert done.status == 2
    designer.git(
        *re.search("`git (fetch.*?)`", done.err)[1].replace("'", "").split(),
        folder=tmp_path / "shallow",
    )
    assert designer.run("diff").status == 1


RULES = designs.game(
    "take turns:\n  gold += roll(d2)\n  if gold >= 3:\n    win\n  gold += 0", "player.gold = 0"
)


def test_changed_lines_of_the_rules_are_shown_with_their_indents(designer):
    edited = RULES.replace("  gold += 0", "    gold += 0").replace("roll(d2)", "roll(d3)  # secret")
    (lines,) = between(designer, RULES, edited).json["games"][0]["lines"]
    assert [it for it in lines["lines"] if it[0] in "+-"] == [
        "-   gold += roll(d2)",
        "+   gold += roll(d3)",
        "-   gold += 0",
        "+     gold += 0",
    ]
    for form in ("text", "markdown"):
        said = between(designer, RULES, edited, form).out
        assert ("+     gold += 0" in said, "rewritten" in said) == (True, False)
        assert said.index("seat") < said.index("length")


def test_a_comment_in_the_rules_is_no_edit(designer):
    commented = RULES.replace("    win", "    win  # at last")
    assert between(designer, RULES, commented).json["games"][0]["state"] == "unchanged"


def test_a_renamed_analysis_and_a_reused_file_name(designer):
    designer.write(MET)
    designer.commit()
    designer.write(MET.replace("deal", "share_out"))
    (renamed,) = designer.run("diff", "HEAD", "--format", "json").json["games"]
    assert (renamed["figures"], [it["state"] for it in renamed["goals"]]) == ([], ["unchanged"])
    designer.write("title = 'Other'\n[analysis.roll]\nkind = 'odds'\nask.six = 'roll(d6) == 6'")
    games = designer.run("diff", "HEAD", "--format", "json").json["games"]
    assert sorted(it["state"] for it in games) == ["added", "removed"]
