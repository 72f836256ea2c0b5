"""Work out every pairing's result from a formula."""

from dataclasses import replace
from itertools import permutations
from typing import Any

from balancebook.core import codec, words
from balancebook.core.errors import DesignError, refuse
from balancebook.core.numbers import TOLERANCE, Number
from balancebook.kinds.kind import Context
from balancebook.kinds.matchups.pairings import MatchupResult, Pairings, reconciled
from balancebook.kinds.matchups.spec import MatchupsSpec
from balancebook.language import objects
from balancebook.language.objects import Object, Piece

_REMEMBERED = 200_000
_OPERATIONS_IN_A_FORMULA = 40


def worked_out(spec: MatchupsSpec, context: Context) -> Pairings:
    names = tuple(spec.options)
    keys, known = _remembered(spec, {} if context.memo is None else context.memo)
    given = {}
    before = len(known)
    for i, j in permutations(range(len(names)), 2):
        if (result := known.get((keys[i], keys[j]))) is None:
            result = known[keys[i], keys[j]] = MatchupResult(_share(spec, names[i], names[j]))
        given[i, j] = result
    context.charge((len(known) - before) * (len(spec.let) + 1) * _OPERATIONS_IN_A_FORMULA)
    return reconciled(names, given)


def _remembered(
    spec: MatchupsSpec, memo: dict[Any, Any]
) -> tuple[list[str], dict[Any, MatchupResult]]:
    """A key for each option, and the results that are known for pairs of keys."""
    assert spec.result
    formulas = [*spec.let.values(), spec.result]
    fields = {name for it in formulas for name in it.fields}
    inputs = codec.dumps([spec.out_of, [it.outer for it in formulas]])
    if sum(map(len, memo.values())) > _REMEMBERED:
        memo.clear()
    seen = (
        it.seen_through(fields) if isinstance(it, Piece) else it for it in spec.options.values()
    )
    return list(map(codec.dumps, seen)), memo.setdefault(inputs, {})


def _share(spec: MatchupsSpec, mine: str, theirs: str) -> Number:
    assert spec.result
    names: dict[str, Object] = {"mine": spec.options[mine], "theirs": spec.options[theirs]}
    key: tuple[str, ...] = ()
    try:
        for name, formula in spec.let.items():
            key = ("let", name)
            names[name] = formula(names)
        key = ("result",)
        result = objects.definite(spec.result(names))
        share = result / (spec.out_of or 1)
        if not -TOLERANCE <= share <= 1 + TOLERANCE:
            hint = "make it a share of the wins, such as `gain / (gain + loss)`"
            if result > 0 and not spec.out_of:
                hint += ", or add `out_of = 10` or `100`"
            raise refuse(f"{words.amount(result)} is not from 0 to {spec.out_of or 1}", hint)
    except DesignError as error:
        where = f" (in `{mine}` against `{theirs}`)"
        raise DesignError(
            replace(it, message=it.message + where).under(*key) for it in error.problems
        ) from None
    return share if 0 <= share <= 1 else float(share > 0)
