"""The answer in words, and what a designer should notice."""

from collections.abc import Iterator

from balancebook.core import words
from balancebook.core.report import Finding
from balancebook.core.stats.significance import change_between
from balancebook.core.value import Value
from balancebook.engines.matrix.dominance import Beaten, beaten
from balancebook.kinds.matchups.pairings import Pairings
from balancebook.kinds.matchups.standings import Standings

_STRONG = 0.6
_WEAK_EDGE = -0.05
_FAR_APART = 0.2
_MOST_STRONG = 3
_MOST_REPLACING = 6


def _share(value: Value) -> str:
    return words.say(value, "chance")


def answer(it: Standings) -> str:
    names = it.names
    count = len(it.viable)
    total = len(it.names)
    if count == total:
        said = (
            "Both options are worth picking."
            if total == 2
            else f"All {total} options are worth picking."
        )
    elif count == 1:
        said = f"Only {names[it.viable[0]]} is worth picking, of the {total} options."
    else:
        said = f"{count} of the {total} options are worth picking: {it.listed(it.viable)}."
    if it.is_estimated:
        said = (
            f"On these results, {said if count < total and count > 1 else words.lower_first(said)}"
        )
        if doubtful := [n for n in it.ranked if n not in it.viable and not it.is_clearly_out(n)]:
            said += f" More games might add {it.listed(doubtful, 4)}."
    best = it.average[it.ranked[0]]
    worst = it.average[it.ranked[-1]]
    if not change_between(worst, best, total * (total - 1) // 2).is_real:
        if it.is_estimated:
            return f"{said} The differences between their averages could all be luck."
        return f"{said} Each wins half its games against the others."
    top, bottom = (
        [n for n in it.ranked if abs(float(it.average[n]) - float(end)) < 1e-12]
        for end in (best, worst)
    )
    return (
        f"{said} Against all the others, {it.listed(top, 3)} {'do' if top[1:] else 'does'} best, "
        f"with {_share(best)} of the wins, and {it.listed(bottom, 3)} worst, with {_share(worst)}."
    )


def gaps_and_disagreements(pairings: Pairings) -> Iterator[str]:
    names = pairings.options
    if count := pairings.implied:
        taken = "was taken from its opposite" if count == 1 else "were taken from their opposites"
        yield f"{words.counted(count, 'blank pairing')} {taken}."
    if unknown := pairings.unknown:
        listed = words.series([f"{names[i]} against {names[j]}" for i, j in unknown], most=3)
        verb = "have no result, and count" if unknown[1:] else "has no result, and counts"
        yield f"{words.counted(len(unknown), 'pairing')} {verb} as even: {listed}."
    if found := pairings.disagreements:
        widest = max(found, key=lambda it: it.size)
        i, j = widest.pair
        one, other = widest.shares
        which = (
            "disagree with their opposites, and were"
            if found[1:]
            else "disagrees with its opposite, and they were"
        )
        example = (
            f"{names[i]} has {words.percent(one)} against itself"
            if i == j
            else f"{names[i]} has {words.percent(one)} against {names[j]}, "
            f"but {names[j]} has {words.percent(1 - other)} against {names[i]}"
        )
        lead = ". The furthest apart" if found[1:] else ""
        yield f"{words.counted(len(found), 'pairing')} {which} averaged{lead}: {example}."


def notice(it: Standings) -> Iterator[Finding]:
    if any(each.size > _FAR_APART for each in it.results.pairings.disagreements):
        *_, text = gaps_and_disagreements(it.results.pairings)
        yield Finding("disagreements", text)
    yield from _beating_the_field(it)
    yield from _never_worth_picking(it)
    yield from _replaced(it)


def _beating_the_field(it: Standings) -> Iterator[Finding]:
    for option in it.ranked[:_MOST_STRONG]:
        name = it.names[option]
        average = it.average[option]
        is_unbeaten = min(it.results.table[option]) >= 0
        if it.stands_out(option) > 0 and (is_unbeaten or float(average) > _STRONG):
            text = (
                f"{name} beats the field: it takes {_share(average)} of the wins against the others"
            )
            text += ", and has no losing pairing." if is_unbeaten else "."
            yield Finding(f"beats the field: {name}", text, "warning", f"{name} beats the field.")


def _never_worth_picking(it: Standings) -> Iterator[Finding]:
    out = sorted((n for n in it.ranked if it.is_clearly_out(n)), key=lambda n: float(it.edge[n]))
    weak = [n for n in out if float(it.edge[n]) <= _WEAK_EDGE]
    if not (options := weak or out):
        return
    listed = it.listed(options)
    most = _share(_against_the_mix(it.edge[options[-1]]))
    wins = f"they take at most {most}" if options[1:] else f"it takes {most}"
    gist = (
        f"Nobody should pick {listed}"
        if weak
        else f"{listed} {'are' if options[1:] else 'is'} not quite worth picking"
    )
    text = f"{gist}: against the best mix, {wins} of the wins."
    yield Finding(
        f"not worth picking: {it.listed(sorted(options), 20)}",
        text,
        "warning" if weak else "note",
        f"{gist}.",
    )


def _against_the_mix(edge: Value) -> Value:
    low, high = edge.ends
    interval = edge.interval and (float(low) + 0.5, float(high) + 0.5)
    return Value(float(edge) + 0.5, edge.method, interval)


def _replaced(it: Standings) -> Iterator[Finding]:
    """With two options, being replaced is only losing."""
    found = [
        each
        for each in (beaten(it.results.table) if len(it.names) > 2 else ())
        if it.opponents(each.option)
        and (each.how == "identical" or _is_clear(it, each.option, each.by))
    ]
    groups: dict[tuple[int, bool], list[Beaten]] = {}
    for each in sorted(found, key=lambda each: -it.ranked.index(each.option)):
        groups.setdefault((each.by, each.how == "identical"), []).append(each)
    for (by, are_twins), group in list(groups.items())[:_MOST_REPLACING]:
        name = it.names[by]
        options = [each.option for each in group]
        if are_twins:
            text = f"{it.listed([by, *options])} have the same result against every option."
            yield Finding(f"twins: {name}", text)
            continue
        how = "better" if all(each.how == "always" for each in group) else "at least as well"
        gist = f"{name} replaces {it.listed(options)} outright"
        text = f"{gist}: it does {how} against every option{' in these results' if it.is_estimated else ''}."
        yield Finding(
            f"replaces: {name}: {it.listed(sorted(options), 20)}", text, "warning", f"{gist}."
        )


def _is_clear(it: Standings, worse: int, better: int) -> bool:
    return change_between(it.average[worse], it.average[better], len(it.names)).is_real
