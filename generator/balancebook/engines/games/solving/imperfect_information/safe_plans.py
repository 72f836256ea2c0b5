"""Choose among one player's plans with secrets, by a series of linear programs in the sequence form.

The first finds the plans that guarantee most. The player's situations are then settled from first to
last. Before those that follow n choices of the other player, only the plans are kept that do best
against one who makes n choices at random and then plays best. So a mistake is punished, and the options
that are left are equal. Between them it passes, does best against random play, and is as even as it can be.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import highspy
import numpy as np
from scipy import sparse

from balancebook.engines.arrays import Array
from balancebook.engines.budget import OverBudget
from balancebook.engines.games.solving.imperfect_information.sequences import Sequences
from balancebook.engines.games.solving.ties import TIE, most_even

_ITERATIONS = 600_000
_DUST = 1e-11
_OPTIONS: dict[str, Any] = {
    "output_flag": False,
    "threads": 1,  # HiGHS has one pool for a process, and silently solves nothing if asked for another size
    "solver": "simplex",
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
    "small_matrix_value": 1e-12,
}


class SafePlans:
    """The variables are the plan, and then what it is sure of from each of the other's situations on.

    Any method may raise OverBudget.
    """

    def __init__(self, own: Sequences, other: Sequences, payoffs: Any) -> None:
        """`payoffs` is a sparse matrix, by this player's last sequence and the other's."""
        self._own = own
        self._other = other
        self._payoffs = payoffs / (abs(payoffs).max() or 1.0)
        self._iterations = _ITERATIONS
        is_a_plan = own.constraints
        matrix = sparse.block_array(
            [[-self._payoffs.T, other.constraints.T], [is_a_plan, None]], format="csc"
        )
        rows, columns = matrix.shape
        self._lower = np.where(np.arange(columns) < own.size, 0.0, -np.inf)
        self._upper = np.full(columns, np.inf)
        self._row_upper = np.eye(1, rows, other.size)[0]
        self._row_lower = np.where(np.arange(rows) < other.size, -np.inf, self._row_upper)
        model = highspy.HighsLp()
        model.num_row_ = rows
        model.num_col_ = columns
        model.sense_ = highspy.ObjSense.kMaximize
        model.col_cost_ = np.zeros(columns)
        model.col_lower_ = self._lower
        model.col_upper_ = self._upper
        model.row_lower_ = self._row_lower
        model.row_upper_ = self._row_upper
        model.a_matrix_.start_ = matrix.indptr
        model.a_matrix_.index_ = matrix.indices
        model.a_matrix_.value_ = matrix.data
        self._highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        for name, value in _OPTIONS.items():
            self._highs.setOptionValue(name, value)
        self._highs.passModel(model)
        self.safest = self._narrow(self._against_random_start(0))

    def _maximise(self, gains: Array) -> Any:
        """Variables past the end of `gains` count for nothing."""
        count = len(self._lower)
        costs = np.pad(gains, (0, count - len(gains))) / (np.abs(gains).max() or 1.0)
        self._highs.changeColsCost(count, np.arange(count), costs)
        self._highs.setOptionValue("simplex_iteration_limit", max(self._iterations, 0))
        self._highs.run()
        self._iterations -= self._highs.getInfo().simplex_iteration_count
        if self._highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            raise OverBudget
        return self._highs.getSolution()

    def _bound(self, lower: Array, upper: Array, row_lower: Array) -> None:
        (columns,) = np.nonzero((lower != self._lower) | (upper != self._upper))
        (rows,) = np.nonzero(row_lower != self._row_lower)
        self._highs.changeColsBounds(len(columns), columns, lower[columns], upper[columns])
        self._highs.changeRowsBounds(len(rows), rows, row_lower[rows], self._row_upper[rows])
        self._lower = lower
        self._upper = upper
        self._row_lower = row_lower

    def _narrow(self, gains: Array) -> Array:
        """Keep only the plans that gain most, by complementary slackness. Returns one of them."""
        found = self._maximise(gains)
        is_costly = np.abs(found.col_dual) > TIE
        is_tight = np.abs(found.row_dual) > TIE
        self._bound(
            self._lower,
            np.where(is_costly & np.isfinite(self._lower), self._lower, self._upper),
            np.where(is_tight, self._row_upper, self._row_lower),
        )
        return np.array(found.col_value[: self._own.size])

    @contextmanager
    def _for_a_while(self) -> Iterator[None]:
        bounds = self._lower, self._upper, self._row_lower
        yield
        self._bound(*bounds)

    def _against_random_start(self, choices: int) -> Array:
        other = self._other
        ended = self._payoffs @ (other.random_plan * (other.depth <= choices))
        going_on = other.random_plan[other.parent] * (other.depth[other.parent] == choices)
        return np.concatenate([ended, [0], going_on])

    def _stages(self) -> Iterator[tuple[int, Array]]:
        """Groups of situations, each after its parents, with how many choices the other has made."""
        own = self._own
        made = np.zeros(len(own.first), np.int64)
        np.maximum.at(made, own.situation, self._other.depth[self._other.last[own.nodes]])
        owner = np.append(0, np.repeat(np.arange(len(made)), own.degree))
        for situation in np.flatnonzero(own.parent).tolist():
            made[situation] = max(made[situation], made[owner[own.parent[situation]]])
        depth = own.depth[own.parent]
        for choices, level in np.unique(np.column_stack([made, depth]), axis=0).tolist():
            yield choices, np.flatnonzero((made == choices) & (depth == level))

    def _settle(self, situations: Array, plan: Array) -> None:
        """Fill in the plan's options in these situations, and hold them there."""
        own = self._own
        degree = own.degree[situations]
        starts = np.cumsum(degree) - degree
        sequences = np.repeat(own.first[situations] - starts, degree) + np.arange(degree.sum())
        reach = np.repeat(plan[own.parent[situations]], degree)

        def gains(by_option: Array) -> Array:
            return np.bincount(sequences, by_option / reach, own.size)

        def lowest(costs: Array) -> Array:
            return np.array(self._maximise(gains(-costs)).col_value)[sequences] / reach

        with self._for_a_while():
            if own.may_pass[situations].any():
                self._narrow(gains(np.bincount(starts, own.may_pass[situations], len(sequences))))
            corner = self._narrow(self._payoffs @ self._other.random_plan)[sequences] / reach
            chances = most_even(corner, lowest)
        plan[sequences] = np.where(chances > _DUST, chances * reach, 0)
        lower = self._lower.copy()
        upper = self._upper.copy()
        lower[sequences] = upper[sequences] = plan[sequences]
        self._bound(lower, upper, self._row_lower)

    def preferred(self) -> Array:
        own = self._own
        plan = np.eye(1, own.size)[0]
        allowed_for = 0
        for choices, stage in self._stages():
            while allowed_for < choices:
                allowed_for += 1
                self._narrow(self._against_random_start(allowed_for))
            reached = stage[plan[own.parent[stage]] > 0]
            forced = reached[own.degree[reached] == 1]
            plan[own.first[forced]] = plan[own.parent[forced]]
            if len(forced) < len(reached):
                self._settle(reached[own.degree[reached] > 1], plan)
        return plan
