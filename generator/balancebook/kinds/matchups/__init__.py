"""Every option against every other.

An *option* is a fighter, deck, unit or faction, and a *pairing* is one against another. Its *result* is
the first one's share of the wins. `files` reads results from a spreadsheet, and `formulas` works them
out. `pairings` reconciles each with its *opposite*, and `engines.matrix.symmetric` finds the best mix.
"""

from balancebook.kinds.kind import Kind, lazy_analyse
from balancebook.kinds.matchups.spec import MatchupsSpec

KIND = Kind("matchups", MatchupsSpec, lazy_analyse(f"{__name__}.analysis"), allows_for_inputs=True)
