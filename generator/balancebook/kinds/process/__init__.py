"""Steps until something happens."""

from balancebook.kinds.kind import Kind, on_demand
from balancebook.kinds.process.spec import ProcessSpec

KIND = Kind("process", ProcessSpec, on_demand(f"{__name__}.analysis"))
