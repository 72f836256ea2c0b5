"""Several sets scored together."""

from balancebook.kinds.collection.spec import CollectionSpec
from balancebook.kinds.kind import Kind, on_demand

KIND = Kind("collection", CollectionSpec, on_demand(f"{__name__}.analysis"))
