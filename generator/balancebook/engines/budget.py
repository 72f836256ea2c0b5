"""Work is counted in operations, never seconds, so that every machine stops at the same place."""


class OverBudget(Exception):
    pass


class Budget:
    def __init__(self, operations: float) -> None:
        self.left = operations

    def expect(self, operations: float) -> None:
        """Raise OverBudget now if work of this cost would not fit. Nothing is spent."""
        if operations > self.left:
            raise OverBudget

    def spend(self, operations: float) -> None:
        self.left -= operations
        if self.left < 0:
            raise OverBudget
