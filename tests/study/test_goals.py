import pytest

from balancebook.core.value import Value
from balancebook.study.goals.verdict_words import to_settle
from balancebook.study.goals.verdicts import Verdict
from support.samples import SMALL

SIMULATED = SMALL + 'method = "simulate"\ntrials = 2000\n'
# Us: 0, 1/3 and 1 with 1, 2 and 3 taken. Level: 0, 1/3 and 0.


def goal(value, target, design=SMALL):
    return f'{design}\n[goal.g]\ntext = "A goal"\nvalue = "{value}"\n{target}\n'


@pytest.mark.parametrize(
    ("value", "target", "status", "exact", "at"),
    [
        ("deal.tie(taken=2)", 'min = "1/3"\nmax = "1/3"', "met", "1/3", {}),
        ("deal.tie(taken=2)", "max = 0.3333333333333333", "missed", "1/3", {}),
        ("deal.tie", 'max = "40%"', "met", "1/3", {"taken": 2}),
        ("deal.win(side='Us')", 'min = "10%"', "missed", "0", {"taken": 1}),
        (
            "deal.win(side='Us') + deal.win(side='Them') + deal.tie",
            "min = 1",
            "met",
            "1",
            {"taken": 1},
        ),
        ("max(deal.win) - min(deal.tie)", "max = 0.5", "missed", "1", {}),
        ("mean(deal.tie) + sum(deal.tie)", "min = 0", "met", "4/9", {}),
        ("deal.upset", "max = 0", "met", "0", {"taken": 1}),
        ("max(deal.upset)", "max = 0", "met", "0", {}),
        ("deal.upset(taken=2)", "min = 0", "missed", None, {}),
        ("deal.win(side='Us') / deal.tie", "min = 1", "met", "1", {"taken": 2}),
        ("deal.tie(taken=2)", "max = \"deal.win(side='Us', taken=1)\"", "missed", "1/3", {}),
        ("distinct(bag)", 'min = "top"', "met", "4", {}),
        ("deal.win(side='Us')", 'rising = "taken"', "met", "1/3", {"taken": 2}),
        ("deal.win(side='Them')", 'falling = "taken"', "met", "0", {"taken": 3}),
        ("deal.win", 'rising = "taken"', "missed", "0", {"side": "Them", "taken": 3}),
        ("deal.tie", 'rising = "taken"', "missed", "0", {"taken": 3}),
        ("sqrt(2)^2", "max = 2", "met", None, {}),
    ],
)
def test_verdicts(designer, value, target, status, exact, at):
    (verdict,) = designer.checked(goal(value, target))["goals"]
    assert (verdict["status"], verdict["exact"], verdict["at"]) == (status, exact, at)
    assert designer.run("check").status == (status == "missed")


@pytest.mark.parametrize(
    ("target", "status"),
    [('max = "50%"', "met"), ('max = "1/3"', "inconclusive"), ('max = "20%"', "missed")],
)
def test_an_interval_across_a_bound_warns_and_passes(designer, target, status):
    (verdict,) = designer.checked(goal("deal.tie(taken=2)", target, SIMULATED))["goals"]
    done = designer.run("check")
    assert (verdict["status"], done.status) == (status, status == "missed")
    assert ("goal.g: inconclusive" in done.err) == (status == "inconclusive")


def test_arithmetic_on_an_estimate_is_an_estimate(designer):
    plain, doubled, tested = designer.figures(
        SIMULATED, "deal.tie(taken=2)", "2 * deal.tie(taken=2)", "deal.tie(taken=2) > 1/3"
    )
    assert doubled["interval"] == [2 * end for end in plain["interval"]]
    assert (tested["method"], tested["interval"]) == ("simulated", [0, 1])


def test_a_watched_goal_is_reported_and_passes(designer):
    designer.write(goal("deal.tie", 'max = "5%"\nlevel = "watch"'))
    done = designer.run("check")
    assert done.status == 0
    assert "watch missed" in done.out


def test_only_the_design_can_fail(designer):
    variants = """
    [variant.more_ties]
    components.bag.values = [1, 1, 1, 1]
    [variant.fewer_counts]
    analysis.deal.taken = 1
    [variant.no_deal]
    unset = ["analysis.deal"]
    [variant.no_goal]
    unset = ["goal.g"]
    """
    game = designer.checked(goal("deal.tie(taken=2)", 'max = "40%"') + variants)
    statuses = [[verdict["status"] for verdict in variant["goals"]] for variant in game["variants"]]
    assert game["ok"]
    assert statuses == [["missed"], ["missed"], ["missed"], []]


def test_a_near_miss_does_not_look_like_a_hit(designer):
    designer.write(goal("deal.tie(taken=2)", 'max = "33.3%"'))
    assert "33.33% (goal: at most 33.3%)" in designer.run("check").out


@pytest.mark.parametrize(
    ("headroom", "advice"), [(0.01, "will not help"), (0.04, "raise `trials`")]
)
def test_more_trials_are_advised_only_if_they_could_settle_a_goal(headroom, advice):
    value = Value(0.5, "simulated", (0.45, 0.55), 1000, 0, from_training=0.5)
    assert advice in to_settle(Verdict(None, "inconclusive", value, headroom=headroom))
