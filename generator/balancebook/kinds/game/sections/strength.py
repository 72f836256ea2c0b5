"""How good the learner is, and so how far to trust what rests on it."""

from collections.abc import Iterator

from balancebook.core import words
from balancebook.core.report import Chart, Column, Finding, Point, Section, Table
from balancebook.core.value import Unit, Value
from balancebook.engines.games.league.simulator import REPLY
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.trust import Challenge
from balancebook.kinds.game.wording import aim_title, bot_name, subject

_IN_A_DRAFT = "A draft gives it little training, so wait for the full figures."


def _unit(results: Results) -> Unit:
    return "chance" if results.spec.aim == "win" else "number"


def _result_of(results: Results, challenge: Challenge) -> str:
    """To follow its subject."""
    own, usual = (
        words.say(it, _unit(results)) for it in (challenge.aim, results.average_aim("learner"))
    )
    if results.spec.aim != "win":
        return f"averages {own} for its {results.spec.aim}, where a learner averages {usual}"
    if results.is_one_side:
        return f"wins {own} of games, where the learner wins {usual}"
    return f"takes {own} of the wins against learners, where a learner takes {usual}"


def beaten(results: Results) -> str:
    """A sentence, if it is. A bot that the designer knows says more than a best reply does."""
    if not results.upsets:
        return ""
    top = next((it for it in results.upsets if it.bot != REPLY), results.upsets[0])
    return f"{words.capital(subject(top.bot))} clearly beats the learner: it {_result_of(results, top)}."


def notice(results: Results) -> Iterator[Finding]:
    if text := beaten(results):
        advice = " Raising “training” may help." if results.league.learners.training.ran_out else ""
        advice = f" {_IN_A_DRAFT}" if results.spec.thrift < 1 else advice
        text += f" So treat what rests on the learner with doubt.{advice}"
        yield Finding("beaten learner", text, "warning", "the learner is clearly beaten.")


def _may_improve(results: Results) -> bool:
    """A calculated reply shows whether there is any more to gain."""
    league = results.league
    is_near_best = league.calculated_reply("learner", results.spec.aim) and not results.upsets
    return league.learners.training.ran_out and not is_near_best


def _state_of_training(results: Results) -> str:
    if _may_improve(results):
        return "It may still have been improving when its training ended."
    return "It had all but stopped improving when its training ended."


def notice_on_training(results: Results) -> Iterator[Finding]:
    if "learner" not in results.playing or not results.program.sites:
        return
    if not results.has_learned:
        why = "Either the choices do not matter, or it failed to learn them."
        why = _IN_A_DRAFT if results.spec.thrift < 1 else why
        text = (
            f"The learner does not clearly beat random play, so nothing is concluded from it. {why}"
        )
        yield Finding(
            "no learning", text, "warning", "the learner does not clearly beat random play."
        )
    elif _may_improve(results) and not results.upsets:
        text = "The learner may still have been improving when its training ended, so expert players may find more."
        yield Finding("still learning", text)


def _training(results: Results) -> Chart:
    unit: Unit = "chance gap" if results.spec.aim == "win" else "number"
    points = (
        Point(0, results.league.losses.gain),
        *(Point(round(100 * share), it) for share, it in results.league.learners.progress.items()),
        Point(100, Value.of(0)),
    )
    y_title = f"{'Wins' if unit != 'number' else words.capital(results.spec.aim)} still to gain"
    alt = _state_of_training(results)
    return Chart("lines", alt, "Training done, in percent", y_title, unit, points)


def section(results: Results) -> Section | None:
    challenges = [it for it in results.challenges if it.aim.number is not None]
    if not challenges or not (results.has_learned or results.upsets):
        return None
    top = max(challenges, key=lambda it: float(it.aim))
    answer = beaten(results) or (
        f"Nothing that was tried does much better. The strongest, {subject(top.bot)}, {_result_of(results, top)}."
    )
    unit = _unit(results)
    rows: list[tuple[str, Value]] = [("Learner", results.average_aim("learner"))]
    rows += [(bot_name(it.bot), it.aim) for it in challenges]
    rows.sort(key=lambda it: float(it[1].number or 0))
    title = aim_title(results) + ("" if results.is_one_side else " against learners")
    is_calculated = results.league.calculated_reply("learner", results.spec.aim)
    purpose = "tries to do better" if results.is_one_side else "plays to beat it"
    caption = f"A best reply knows how the learner plays, and {purpose}. " + (
        "It is calculated."
        if is_calculated
        else "It is a learner with further training, so a person may do better still."
    )
    chart = Chart("bars", answer, "Bot", title, unit, tuple(Point(*it) for it in rows))
    table = Table((Column("Bot"), Column(title, unit)), tuple(rows), caption, is_folded=True)
    return Section(
        "strength", "How good is the learner?", answer, (chart, table, _training(results))
    )
