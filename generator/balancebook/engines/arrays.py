"""The type of a NumPy array whose dtype and shape depend on the design."""

from typing import Any, TypeAlias

# It may also be a NumPy scalar that broadcasts, which `NDArray` does not allow.
Array: TypeAlias = Any
