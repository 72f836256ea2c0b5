"""How to play well, as advice that was tested by a bot which follows nothing else."""

from dataclasses import replace

from balancebook.core import words
from balancebook.core.report import Chart, Column, Point, Section, Table
from balancebook.core.stats.significance import difference
from balancebook.core.value import Unit, Value
from balancebook.engines.games.league.advice.adviser import advice_from
from balancebook.engines.games.league.advice.facts import Fact
from balancebook.engines.games.league.advice.follower import ALWAYS, NO_BOUND, Advice, Tip
from balancebook.engines.games.play.naming import spaced
from balancebook.engines.games.program import layout
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.wording import aim_title, choice_name

_CHOICES_IN_THE_ANSWER = 2
_STEPS_IN_THE_ANSWER = 6
_PARTICIPLES = ("ed", "kept", "struck", "spent", "built", "held", "won", "lost", "taken", "drawn")


def _amount(tip: Tip, fact: Fact) -> str:
    if fact.is_a_count and tip.high == 0:
        return "no"
    if tip.low == tip.high:
        return f"exactly {words.label(tip.low)}" if fact.is_a_count else words.label(tip.low)
    if tip.high == NO_BOUND:
        return f"at least {words.label(tip.low)}"
    return "0 or less" if tip.high == 0 else f"at most {words.label(tip.high)}"


def _is_plural(name: str) -> bool:
    return name.endswith("s") and not name.endswith(("ss", "us"))


def _condition(results: Results, tip: Tip, fact: Fact, option: str) -> str:
    name = results.spec.caption(fact.name).named(fact.name)
    amount = _amount(tip, fact)
    if not fact.is_a_count and _is_plural(name) and fact.whose == "own":
        verb = "have had" if name == "turns" else "have"
        if amount.endswith("or less") or amount == "0":
            return f"you {verb} no {name}"
        return f"you {verb} {amount} {words.singular(name) if amount.split()[-1] == '1' else name}"
    if not fact.is_a_count:
        owner = "your" if fact.whose == "own" else "the"
        return f"{owner} {name.removeprefix('the ')} {'are' if _is_plural(name) else 'is'} {amount}"
    things = f"{amount} {'piece' if amount.endswith(' 1') else 'pieces'}"
    if fact.piece == option:
        things = "none" if amount == "no" else f"{amount} of them"
    elif fact.piece:
        things = f"{amount} “{fact.piece}”" if fact.piece[0].isdigit() else f"{amount} {fact.piece}"
    if not fact.name:
        return f"you have {things}"
    rival = "your rival's" if results.spec.players == 2 else "the next player's"
    owner = {"own": "your", "shared": "the", "next": rival}[fact.whose]
    if any(it.endswith(_PARTICIPLES) for it in name.split()):
        return f"{owner} “{name}” pile has {things}"
    return f"{owner} {name.removeprefix('the ')} {'have' if _is_plural(name) else 'has'} {things}"


def _option(results: Results, choice: str, code: int) -> str:
    site = next(it for it in results.program.sites.values() if it.name == choice)
    if code == layout.PASS:
        return "pass"
    if site.group:
        return f"any {words.counted(code, 'piece')}"
    return words.label(code) if site.labels is None else results.program.labels[code]


def steps(results: Results, advice: Advice) -> list[str]:
    """In order of preference."""
    found = []
    for it in advice.tips:
        option = _option(results, advice.choice, it.option)
        if it.fact != ALWAYS:
            option += f" if {_condition(results, it, advice.facts[it.fact], option)}"
        found.append(option)
    sign, field = advice.fallback
    if sign and field:
        found.append(f"the one with the {'highest' if sign > 0 else 'lowest'} {spaced(field)}")
    elif sign:
        found.append("the highest" if sign > 0 else "the lowest")
    return found


def _in_words(results: Results, advice: Advice) -> str:
    first, *later = steps(results, advice)
    title = choice_name(results, advice.choice)
    title += "" if title.endswith("?") else ":"
    go = "Go" if title.endswith("?") else "go"
    links = ["or else", *["then"] * (_STEPS_IN_THE_ANSWER - 2)]
    said = "".join(f"; {link} {it}" for link, it in zip(links, later, strict=False))
    return f"{title} {go} for {first}{said}."


def _after(usual: Value, loss: Value, unit: Unit) -> Value:
    found = difference(usual, loss)
    if unit == "number" or not found.interval:
        return found
    low, number, high = (
        min(max(it, 0.0), 1.0) for it in (found.interval[0], float(found), found.interval[1])
    )
    return replace(found, number=number, interval=(low, high))


def yardsticks(results: Results) -> tuple[Value, Value]:
    """What a random player and a learner get among learners, as the rest of the page has them."""
    if results.is_one_side:
        return results.average_aim("random"), results.average_aim("learner")
    return results.league.pairing("random", "learner").aim, results.average_aim("learner")


def section(at_random: Value, usual: Value, results: Results) -> Section | None:
    losses = results.league.losses
    every, follower = advice_from(results.league.learners)
    advice = [it for it in every if it.tips or it.fallback.sign]
    if not follower or not advice:
        return None
    unit: Unit = "chance" if results.spec.aim == "win" else "number"
    loss = losses.by(follower).aim
    own = _after(usual, loss, unit)
    result = words.say(own, unit)
    did = (
        f"wins {result} of games"
        if unit == "chance"
        else f"averages {result} for their {results.spec.aim}"
    )
    among = (
        ""
        if results.is_one_side
        else " against learners"
        if unit == "chance"
        else " among learners"
    )
    test = (
        f"A player who follows only this advice {did}{among}. At random that would be "
        f"{words.say(at_random, unit)}, and for a learner it is {words.say(usual, unit)}."
    )
    said = [_in_words(results, it) for it in advice[:_CHOICES_IN_THE_ANSWER]]
    if advice[_CHOICES_IN_THE_ANSWER:] or any(
        steps(results, it)[_STEPS_IN_THE_ANSWER:] for it in advice
    ):
        said.append("The table has the rest.")
    if float(loss) > float(losses.gain) / 2:
        said = ["No short advice does it justice. The table has the best that was found."]
    bars = {"Random": at_random, "This advice": own, "Learner": usual}
    title = aim_title(results) + among
    chart = Chart("bars", test, "Player", title, unit, tuple(Point(*it) for it in bars.items()))
    rows = tuple(
        (
            "" if place else words.capital(choice_name(results, it.choice)),
            place + 1,
            words.capital(step),
        )
        for it in advice
        for place, step in enumerate(steps(results, it))
    )
    caption = "At each choice, go for the first on its list that you can. Anything else is left to chance."
    table = Table(
        (Column("Choice"), Column("Order"), Column("Go for")), rows, caption, is_folded=False
    )
    return Section(
        "learned",
        "How is it played well?",
        " ".join([*said, test]),
        (table, chart),
    )
