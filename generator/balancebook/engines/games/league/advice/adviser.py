"""Choose which choices to advise on, gather examples of them, and fit the advice."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.league.advice import fitting
from balancebook.engines.games.league.advice.facts import FactTables, facts_for
from balancebook.engines.games.league.advice.fitting import Examples
from balancebook.engines.games.league.advice.follower import (
    Advice,
    Fallback,
    Follower,
    Tip,
    ranks_by,
)
from balancebook.engines.games.league.advice.transcript import Transcript, transcribe
from balancebook.engines.games.league.edges.ways import amounts_of
from balancebook.engines.games.league.learners import Learners
from balancebook.engines.games.program import layout
from balancebook.engines.games.program.program import Program

_GAMES = 300  # for each learner, in each round
_EFFORT = 0.01
_LEAST_WORK = 100_000_000
_ROUNDS = 3
_MOST_CHOICES = 4
_LEAST_STAKE = 0.03  # as a share of all that is at stake
_MOST_EXAMPLES = 1_000  # from one transcript


def transcripts(
    learners: Learners, tables: FactTables, name: str, actor: Follower | None = None
) -> list[Transcript]:
    def one(number: int) -> Transcript:
        seeds = learners.generator(name, number).integers(0, 2**53, _GAMES, np.uint64)
        work = learners.share_of_effort(_EFFORT, _LEAST_WORK)
        return transcribe(learners.simulator, learners.trained[number], tables, seeds, work, actor)

    return learners.each(one)


def _choices_that_matter(learners: Learners, program: Program) -> list[str]:
    stakes = Counter[str]()
    for it in transcripts(learners, facts_for(program, [])[1], "stakes"):
        totals = np.bincount(it.decisions["site"], it.decisions["stake"], len(program.code))
        for pc, site in program.sites.items():
            if not site.is_seat:
                stakes[site.name] += totals[pc]
    least = max(_LEAST_STAKE * stakes.total(), 0)
    return [name for name, stake in stakes.most_common(_MOST_CHOICES) if stake > least]


def _examples(
    written: Sequence[Transcript], tables: FactTables, choice: int, facts: int
) -> Examples:
    parts = []
    count = 0
    for it in written:
        (own,) = np.nonzero(tables.sites[:]["choice"][it.decisions["site"]] == choice)
        own = own[:_MOST_EXAMPLES]
        options = it.options[np.isin(it.options["decision"], own)]
        decisions = np.searchsorted(own, options["decision"])
        best = np.full(len(own), -np.inf)
        np.maximum.at(best, decisions, options["utility"])
        regrets = best[decisions] - options["utility"]
        parts.append((decisions + count, options["code"], regrets, it.facts[own, :facts]))
        count += len(own)
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def _ranks(program: Program, choice: str, codes: Array) -> dict[Fallback, Array]:
    site = next(it for it in program.sites.values() if it.name == choice)
    if site.labels is None or site.group:
        return {Fallback(sign): sign * codes for sign in (1, -1)}
    labels = np.where(codes == layout.PASS, site.labels[0], codes)
    fields = sorted({name for it in np.unique(labels).tolist() for name in amounts_of(program, it)})
    fallbacks = (Fallback(sign, it) for it in fields for sign in (1, -1))
    return {it: ranks_by(program, it)[labels] for it in fallbacks}


def advice_from(learners: Learners) -> tuple[list[Advice], Follower | None]:
    """For the choices that matter most, the weightiest first. The bot makes any other at random."""
    program = learners.simulator.image.program
    choices = _choices_that_matter(learners, program)
    facts, tables = facts_for(program, choices)
    written: list[Transcript] = []
    advice: list[Advice] = []
    follower = None
    for round_number in range(_ROUNDS if choices else 0):
        written += transcripts(learners, tables, f"advice {round_number}", follower)
        advice = []
        for number, choice in enumerate(choices):
            examples = _examples(written, tables, number, len(facts[number]))
            tips: list[Tip] = []
            fallback = Fallback()
            if len(examples.codes):
                tips, fallback = fitting.fitted(examples, _ranks(program, choice, examples.codes))
            advice.append(Advice(choice, facts[number], tuple(tips), fallback))
        follower = Follower.of(program, tables, advice)
    return advice, follower
