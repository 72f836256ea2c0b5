"""Steps until something happens."""

from balancebook.kinds.kind import Kind, lazy_analyse
from balancebook.kinds.process.spec import ProcessSpec

KIND = Kind("process", ProcessSpec, lazy_analyse(f"{__name__}.analysis"))
