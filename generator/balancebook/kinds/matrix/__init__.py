"""Two players choose at once."""

from balancebook.kinds.kind import Kind, on_demand
from balancebook.kinds.matrix.spec import MatrixSpec

KIND = Kind("matrix", MatrixSpec, on_demand(f"{__name__}.analysis"))
