"""A game's set-up, assumptions and method, in words."""

from collections.abc import Iterator

from balancebook.core import words
from balancebook.core.figure import value_of
from balancebook.core.value import Unit, Value
from balancebook.engines.games.league.simulator import REPLY
from balancebook.engines.games.play.naming import player, spaced
from balancebook.kinds.game.results import Results

_AIMS = {
    "win": "to win, with a shared first place split evenly",
    "score": "for their own score, whoever wins",
    "lead": "for their lead over the best of the others",
}


def chance(value: Value) -> str:
    return words.say(value, "chance")


def bot_name(bot: str) -> str:
    return words.name_in_words(bot)


def choice_name(results: Results, choice: str) -> str:
    """As the play page asks it. Choices that are asked alike are told apart by their names."""
    choices = results.spec.vocabulary.choices
    prompt = choices[choice].prompt
    if choices[choice].is_action and not results.spec.caption(choice).label and len(choices) > 1:
        return f"Choose the {spaced(choice)}"
    is_shared = sum(it.prompt == prompt for it in choices.values()) > 1
    return f"{prompt.rstrip('.:')} ({spaced(choice)})" if is_shared else prompt.rstrip(".:")


def subject(bot: str) -> str:
    named = {
        "best": "best play",
        "random": "random play",
        "learner": "the learner",
        "search": "the search",
        REPLY: "a best reply",
    }
    return named.get(bot, f"the {spaced(bot)} strategy")


def play_of(bot: str) -> str:
    """To follow a comma, or start a sentence."""
    return {
        "best": "with best play",
        "random": "with random play",
        "learner": "with players who have learned the game",
        "search": "with players who look ahead",
    }.get(bot, f"with the {spaced(bot)} strategy")


def aim_title(results: Results, seat: int = 0) -> str:
    title = {"win": "share of the wins", "score": "average score", "lead": "average lead"}[
        results.spec.aim
    ]
    if results.is_one_side:
        return "Chance of winning" if results.spec.aim == "win" else "Average score"
    return f"{player(seat)}'s {title}" if seat else words.capital(title)


def ask_units(results: Results) -> dict[str, Unit]:
    return {name: "chance" if it else "number" for name, it in results.program.asks.items()}


def ask_name(results: Results, name: str) -> str:
    caption = results.spec.caption(name)
    return (
        f"chance of {caption.quoted(name)}" if results.program.asks[name] else caption.named(name)
    )


def asks_in_words(results: Results, bot: str, most: int = 8) -> str:
    told = []
    for name, unit in list(ask_units(results).items())[:most]:
        value = words.say(value_of(results.ask(name, bot)), unit)
        named = ask_name(results, name)
        noun = results.spec.caption(name).unit
        value += f" {words.plural(noun)}" if noun and unit == "number" else ""
        # A bare name may be no noun, as in “the unsold”.
        is_bare = unit == "number" and not results.spec.caption(name).label
        what = f"“{named}”" if is_bare else f"the {named}"
        told.append(f"{what} {'is' if unit == 'chance' else 'averages'} {value}")
    return words.series(told)


def inputs(results: Results) -> Iterator[tuple[str, str]]:
    spec = results.spec
    yield "Players", str(spec.players)
    for name, plans in spec.strategy.items():
        told = (
            f"“{choice_name(results, choice)}”: "
            + (f"the highest {plan}" if isinstance(plan, str) else ", else ".join(plan))
            for choice, plan in plans.items()
        )
        yield f"{bot_name(name)} strategy", "; ".join(told) or "at random"


def assumptions(results: Results) -> Iterator[str]:
    spec = results.spec
    if results.is_one_side:
        yield f"Bots play {'to win' if spec.aim == 'win' else 'for the highest score'}."
    else:
        yield f"Each player plays {_AIMS[spec.aim]}."
    yield "Bots stand in for players, and use only what their seat can see. People will differ."
    if "random" in results.playing:
        yield "The random bot takes every option equally often. Pieces that are alike are one option."
    if spec.strategy:
        yield "A strategy makes at random any choice that it does not mention."
    if "learner" in results.playing:
        yield (
            "The learner taught itself by playing against itself, with no advice. It judges each "
            "option by the position just after it, and may miss a long combination."
        )
    if "search" in results.playing:
        yield (
            f"The search plays out {words.counted(spec.search_budget, 'choice')} before each of "
            "its own, and judges where they lead as the learner would."
        )
    if {"learner", "search"} & {*results.playing}:
        yield (
            "Such a bot remembers a piece that it saw for as long as it can tell where it is. Of "
            "earlier choices, it remembers only how often each rival has made each."
        )
    if best := results.best:
        ties = (
            "Between equal options it passes if it may, and never stalls. Otherwise it takes each "
            "equally often; one of two opponents first keeps those that do best against random play."
            if best.are_ties_settled
            else "This is one best way to play, and there may be others."
        )
        yield f"Best play remembers all that it has seen, and expects best play in return. {ties}"
    if spec.team and not results.is_one_side:
        yield "A side's score is that of its best player."


def method(results: Results) -> Iterator[str]:
    league = results.league
    by_method = dict[str, list[str]]()
    for bot in results.playing:
        by_method.setdefault(results.play(bot).capped.method, []).append(spaced(bot))
    if {"exact", "numeric"} & by_method.keys() and league.graph:
        yield f"All {words.counted(league.graph.positions, 'position')} of the game are listed."
        if names := dict.fromkeys(spaced(it.variable.name) for it in league.graph.dropped):
            yield (
                f"To make them fit, they leave out {words.series(list(names))}, which the rules only add to. "
                "Average scores are still calculated. Whatever else depends on the totals is "
                f"simulated, with seed {results.spec.seed} and 95% intervals."
            )
    other = "other " if league.graph and league.graph.dropped else ""
    if bots := by_method.get("exact"):
        yield f"The {other}figures for {words.series(bots)} are exact."
    if bots := by_method.get("numeric"):
        yield f"The {other}figures for {words.series(bots)} are calculated to nine digits."
    if bots := by_method.get("simulated"):
        games = sorted({results.play(bot).capped.trials or 0 for bot in results.playing} - {0})
        count = (
            f"{games[0]:,} to {games[-1]:,} games"
            if len(games) > 1
            else words.counted(games[0], "game")
        )
        yield (
            f"The figures for {words.series(bots)} are simulated, from {count} each with seed {results.spec.seed}. "
            "Intervals are 95%. A game is stopped, with no winner, after "
            f"{words.counted(results.spec.move_cap, 'choice')}."
        )
    elif results.is_one_side or not results.has_scores:
        yield "In a very large game, the spread of lengths is simulated."
    else:
        yield "Comebacks are simulated, as is the spread of lengths in a very large game."
    if {"learner", "search"} & {*results.playing}:
        training = league.learners.training
        yield (
            f"{len(training.learners)} learners were trained apart, each for about "
            f"{float(f'{training.games:.2g}'):,.0f} games. "
            "Their figures are averaged, and the intervals allow for how much they differ."
        )
        if "learner" in results.playing and (
            more := len(league.simulated("learner").parts) - len(training.learners)
        ):
            yield f"They differed on a seat's share, so {more} more were trained to play themselves."
        if league.learners.starts_from_another:
            yield "They began with what the design's own learners know, and those games are counted."
    if not results.spec.bots and (reason := results.why_absent("best")):
        yield f"Best play is not worked out, because {words.in_quotes(reason)}."
