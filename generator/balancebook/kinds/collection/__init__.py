"""Several sets scored together."""

from balancebook.kinds.collection.spec import CollectionSpec
from balancebook.kinds.kind import Kind, lazy_analyse

KIND = Kind("collection", CollectionSpec, lazy_analyse(f"{__name__}.analysis"))
