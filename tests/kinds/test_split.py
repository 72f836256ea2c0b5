"""What the split kind says of a design."""

import pytest

from support.samples import BLAGGARDS, SMALL


def split(values, containers, extra="", taken=1):
    return f"""
    [components.bag]
    values = {values}
    [analysis.deal]
    kind = "split"
    from = "bag"
    containers = {containers}
    sides = ["Us", "Them"]
    taken = {taken}
    {extra}
    """


@pytest.mark.parametrize(
    ("ties", "wins"), [("draw", ["1/3", "1/3"]), ("Us", ["2/3", "1/3"]), ("Them", ["1/3", "2/3"])]
)
def test_the_tie_rule_moves_wins_but_not_ties(designer, ties, wins):
    asked = ("deal.win(side='Us', taken=2)", "deal.win(side='Them', taken=2)", "deal.tie(taken=2)")
    assert designer.exact(SMALL + f'ties = "{ties}"', *asked) == [*wins, "1/3"]


def test_an_upset_is_a_win_with_fewer_containers(designer):
    two, three, four = designer.figures(BLAGGARDS, *(f"chests.upset(taken={n})" for n in (2, 3, 4)))
    assert (two["exact"], four["exact"]) == ("521128/3968055", "786451/6613425")
    assert three["value"] is None
    assert "same number of chests" in three["reason"]


def test_a_distribution_has_all_its_statistics(designer):
    score = "deal.score(side='Us', taken=2)"  # 3, 4, 5, 5, 6, 7
    asked = {
        "": "5",
        ".mean": "5",
        ".min": "3",
        ".max": "7",
        ".median": "5",
        ".percentile(p=100/3)": "4",
        ".percentile(p=34)": "5",
        ".exactly(n=5)": "1/3",
        ".exactly(n=4.5)": "0",
        ".at_least(n=6)": "1/3",
        ".at_most(n=3)": "1/6",
    }
    assert designer.exact(SMALL, *(score + end for end in asked)) == list(asked.values())
    (sd,) = designer.figures(SMALL, score + ".sd")
    assert (sd["method"], sd["value"]) == ("numeric", pytest.approx((10 / 6) ** 0.5))


def test_overall_weighs_each_count(designer):
    design = SMALL + 'taken_odds = [1, "50%", 0.5]'  # wins of 0, 1/3 and 1
    assert designer.exact(design, "deal.overall(side='Us')") == ["1/3"]
    (estimate,) = designer.figures(design + '\nmethod = "simulate"', "deal.overall(side='Us')")
    assert estimate["value"] == pytest.approx(1 / 3, abs=0.006)
    assert "taken_odds" in designer.figures(SMALL, "deal.overall(side='Us')")[0]["reason"]


def test_pieces_go_by_name_or_value_and_counts_past_the_bag_are_zero(designer):
    asked = ("deal.found(piece=4, taken=1)", "deal.found(piece='4', taken=3)")
    assert designer.exact(SMALL, *asked, "deal.in_play(piece=4, n=9)") == ["1/4", "3/4", "0"]


def test_an_estimate_says_so_and_a_seed_repeats_it(designer):
    design = SMALL + 'method = "simulate"\ntrials = 70_000\nseed = 5'
    (once,) = designer.figures(design, "deal.tie(taken=2)", "--jobs", 1)
    assert (once["method"], once["exact"], once["trials"], once["seed"]) == (
        "simulated",
        None,
        70000,
        5,
    )
    assert once["interval"][0] < once["value"] < once["interval"][1]
    (other,) = designer.figures(design.replace("seed = 5", "seed = 6"), "deal.tie(taken=2)")
    assert other["value"] != once["value"]
    (never,) = designer.figures(design, "deal.tie(taken=1)")
    assert never["value"] == 0 < never["interval"][1]


def test_auto_simulates_what_exact_refuses(designer):
    values = [n**5 + n for n in range(40)]
    win, found = designer.figures(
        split(values, [15, 15]), "deal.win(side='Us', taken=1)", "deal.found(piece=2, taken=1)"
    )
    assert (win["method"], found["exact"]) == ("simulated", "3/8")


def test_exact_names_its_limit(designer, monkeypatch):
    from balancebook.kinds.split import results

    monkeypatch.setitem(results.BUDGETS, "exact", 1000)
    (error,) = designer.errors(split([1, 20, 300, 4001], [2, 2], 'method = "exact"'))
    assert ":10: analysis.deal.method: this deal is too large to count: the limit is 1,000" in error


@pytest.mark.parametrize(
    ("values", "containers", "reason"),
    [
        ([1, 2, 4, 2], [2, 2], "the pieces add up to an odd number, 9"),
        (
            [2, 4, 8, 4],
            [2, 2],
            "every value is a multiple of 2, but half of the total of 18 points",
        ),
        ([0.5, 1, 2, 1], [2, 2], "every value is a multiple of 0.5"),
        ([1, 3, 5, 7, 1], [1, 2], "every value is odd and an odd number of pieces is dealt"),
        ([1, 1, 2, 10], [2, 2], "10 outweighs all the other pieces together"),
        ([1, 4, 9, 20], [1, 1], "with 1 container taken, no deal brings the sides closer than 3"),
    ],
)
def test_says_why_ties_are_impossible(designer, values, containers, reason):
    assert f"Ties are impossible: {reason}" in designer.findings(split(values, containers))
    assert designer.exact(split(values, containers), "deal.tie(taken=1)") == ["0"]


def test_a_spare_piece_makes_ties_possible_again(designer):
    assert "impossible" not in designer.findings(split([1, 2, 4, 2, 3, 3], [2, 2]))


def test_a_simulation_proves_nothing_impossible(designer):
    said = designer.findings(split([1, 2, 4, 8, 16], [1, 1, 2], 'method = "simulate"'))
    assert "No tie came up in 100,000 simulated deals" in said


def test_blaggards_findings(designer):
    game = designer.checked(BLAGGARDS)
    said = " ".join(finding["text"] for finding in game["findings"])
    assert "13.1% (about 1 in 8) with 2 chests opened" in said
    assert "Cursed skull: 3 to 5 are in play, most often 5 (58.9%)" in said
    assert "No upset" not in said
    first_draft = " ".join(finding["text"] for finding in game["variants"][0]["findings"])
    assert "No upset is possible with 1 or 2 chests opened: Pirates cannot win." in first_draft
    assert "Ties are impossible: the pieces add up to an odd number, 17." in first_draft
