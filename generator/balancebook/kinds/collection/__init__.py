"""Several sets scored together.

A *hand* is how many of each type a player holds, up to the *supply*. Every hand is scored. At each
size, the hand of fewest types (*specialised*) is compared with the most even one (*spread out*).
"""

from balancebook.kinds.collection.spec import CollectionSpec
from balancebook.kinds.kind import Kind, lazy_analyse

KIND = Kind("collection", CollectionSpec, lazy_analyse(f"{__name__}.analysis"))
