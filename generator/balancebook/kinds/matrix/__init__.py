"""Two players choose at once."""

from balancebook.kinds.kind import Kind, lazy_analyse
from balancebook.kinds.matrix.spec import MatrixSpec

KIND = Kind("matrix", MatrixSpec, lazy_analyse(f"{__name__}.analysis"))
