"""Put the report on a game together."""

from balancebook.core.report import Report
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.spec import GameSpec
from balancebook.kinds.kind import Context


def analyse(spec: GameSpec, context: Context) -> Report:
    results = Results(spec, context)
    return Report(results.figures())
