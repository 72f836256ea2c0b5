"""What a designer should notice about a split, in sentences."""

from collections.abc import Iterator

from balancebook.core import words
from balancebook.core.numbers import magnitude
from balancebook.core.report import Finding
from balancebook.core.value import Value
from balancebook.core.words import amount, chance_and_odds, counted, plural, say, series
from balancebook.engines.split.deal import PieceType
from balancebook.kinds.split.results import Results
from balancebook.kinds.split.spec import DRAW


def with_taken(results: Results, *counts: int) -> str:
    """Such as `with 2 or 4 chests opened`."""
    names = results.spec.words
    noun = words.singular(names.container) if counts == (1,) else plural(names.container)
    return f"with {words.spans(counts, 'or')} {noun} {names.taken}"


def closest_contest(results: Results) -> int:
    """The count at which the two sides' chances are nearest, and then the nearest to half."""

    def gap(taken: int) -> tuple[float, int]:
        first, second = (float(results.win(side, taken)) for side in results.spec.sides)
        return round(abs(first - second), 12), abs(2 * taken - len(results.spec.containers))

    return min(results.spec.taken, key=gap)


def answer(results: Results) -> str:
    spec = results.spec
    first = results.first
    second = results.second
    taken = closest_contest(results)
    if spec.taken_odds:
        opening, ours, theirs = "Over all games,", *map(results.overall, spec.sides)
    else:
        when = with_taken(results, taken)
        several = len(spec.taken) > 1
        opening = f"The game is closest {when}:" if several else f"{words.capital(when)},"
        ours, theirs = (results.win(side, taken) for side in spec.sides)
    draws = ", and the rest are draws" if spec.ties == DRAW and _can_draw(results, taken) else ""
    return (
        f"{opening} the chance of winning is {chance_and_odds(ours)} for {first} "
        f"and {say(theirs, 'chance')} for {second}{draws}."
    )


def _can_draw(results: Results, closest: int) -> bool:
    spec = results.spec
    odds = zip(spec.taken, spec.taken_odds, strict=False)
    counts = [taken for taken, weight in odds if weight] or [closest]
    return any(results.tie(taken).number for taken in counts)


def notice(results: Results) -> Iterator[Finding]:
    yield from _upsets(results)
    yield _ties(results)
    if (worst := worst_piece(results)) is not None:
        yield Finding("worst piece", piece_story(results, worst.name))


def _is_contest(results: Results, taken: int) -> bool:
    """A side with no containers at all is not expected to have a chance."""
    return 0 < taken < len(results.spec.containers)


def _upsets(results: Results) -> Iterator[Finding]:
    upsets = {n: results.upset(n) for n in sorted(results.spec.taken) if results.underdog(n)}
    containers = plural(results.spec.words.container)
    for side in results.spec.sides:
        own = {n: upset for n, upset in upsets.items() if results.underdog(n) == side}
        if never := [n for n, upset in own.items() if not upset.number and _is_contest(results, n)]:
            when = with_taken(results, *never)
            text = f"No upset is possible {when}: {side} cannot win."
            if results.simulated:
                text = f"No upset was seen {when}: {side} never won in {_deals(results)}."
            yield Finding(f"no upset for {side}", text, "warning")
        if seen := sorted((n for n in own if own[n].number), key=lambda n: -float(own[n]))[:3]:
            chances = [f"{chance_and_odds(own[n])} {with_taken(results, n)}" for n in seen]
            yield Finding(
                f"upsets for {side}",
                f"The chance of an upset by {side}, winning with fewer {containers}, "
                f"is {series(chances)}.",
            )


def _deals(results: Results) -> str:
    return f"{results.spec.trials:,} simulated deals"


def _ties(results: Results) -> Finding:
    spec = results.spec
    if reason := _why_no_ties(results):
        return Finding("ties impossible", f"Ties are impossible: {reason}.")
    taken = max(spec.taken, key=lambda n: float(results.tie(n)))
    tie = results.tie(taken)
    if not tie.number:
        return Finding(
            "no tie seen",
            f"No tie came up in {_deals(results)}, which does not prove it impossible.",
        )
    when = with_taken(results, taken)
    opening = f"Level totals are likeliest {when}, at"
    if len(spec.taken) == 1:
        opening = f"{words.capital(when)}, the chance of level totals is"
    rule = "are draws" if spec.ties == DRAW else f"go to {spec.ties}"
    return Finding("ties", f"{opening} {chance_and_odds(tie)}; those games {rule}.")


def _why_no_ties(results: Results) -> str:
    """A proof that the totals cannot be level, the plainest first. Empty when there is none."""
    deal = results.deal
    score = results.spec.words.score
    counts = deal.by_steps
    total = sum(steps * count for steps, count in counts.items())
    all_dealt = deal.pieces == deal.dealt
    if all_dealt and total % 2:
        if deal.step == 1:
            return f"the pieces add up to an odd number, {amount(total)}"
        return (
            f"every value is a multiple of {words.label(deal.step)}, "
            f"but half of the total of {counted(total * deal.step, score)} is not"
        )
    if deal.dealt % 2 and all(steps % 2 for steps in counts):
        odd = "odd" if deal.step == 1 else f"an odd multiple of {words.label(deal.step)}"
        return f"every value is {odd} and an odd number of pieces is dealt, so they never halve"
    largest = max(map(abs, counts))
    if all_dealt and 2 * largest > sum(abs(steps) * count for steps, count in counts.items()):
        name = max(
            (s for s in deal.piece_types if s.count), key=lambda piece_type: abs(piece_type.value)
        ).name
        return f"{name} outweighs all the other pieces together"
    closest = min(magnitude(lead) for leads in results.leads.values() for lead in leads.outcomes)
    if closest and not results.simulated:
        return (
            f"{with_taken(results, *deal.taken)}, "
            f"no deal brings the sides closer than {counted(closest, score)}"
        )
    return ""


def worst_piece(results: Results) -> PieceType | None:
    """The lowest piece, if it is worth nothing or less and others are not."""
    present = [piece_type for piece_type in results.deal.piece_types if piece_type.count]
    worst = min(present, key=lambda piece_type: piece_type.value)
    return worst if worst.value <= 0 < max(piece_type.value for piece_type in present) else None


def piece_story(results: Results, name: str) -> str:
    """How many of a piece are in play, and how often the first side finds one."""
    deal = results.deal
    count = deal.by_name[name]
    fewest = max(0, count - (deal.pieces - deal.dealt))
    most = min(count, deal.dealt)
    if fewest == most:
        in_play = "it is always in play" if count == 1 else f"{most:,} are always in play"
    elif count == 1:
        in_play = f"its chance of being in play is {_chance(results.in_play[name, 1])}"
    else:
        likeliest = max(range(fewest, most + 1), key=lambda n: float(results.in_play[name, n]))
        in_play = (
            f"{fewest:,} to {most:,} are in play, "
            f"most often {likeliest:,} ({_chance(results.in_play[name, likeliest])})"
        )
    taken = min((n for n in deal.taken if n), default=0)
    return (
        f"{piece_title(results, name)}: {in_play}. {words.capital(with_taken(results, taken))}, "
        f"the chance that {results.first} will find {'it' if count == 1 else 'at least one'} "
        f"is {chance_and_odds(results.found[name, taken])}."
    )


def piece_title(results: Results, name: str) -> str:
    """A piece with no name is labelled with its value, which needs words around it in a sentence."""
    piece_type = next(
        piece_type for piece_type in results.deal.piece_types if piece_type.name == name
    )
    return (
        f"Pieces worth {words.label(piece_type.value)}"
        if name == words.plain(piece_type.value)
        else name
    )


def _chance(value: Value) -> str:
    return say(value, "chance")
