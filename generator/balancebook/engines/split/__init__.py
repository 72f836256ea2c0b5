"""A bag of pieces is dealt into containers, and two sides divide the containers.

A `Deal` states the question. The first side *takes* some containers and so *holds* some pieces, and
its *lead* is its total less the other side's. Values are counted in *steps*, their largest common
unit. `exact` combines the chance of holding each number of pieces (`holdings`) with the ways for two
*piles* of those sizes to reach each total (`piles`). `simulation` shuffles and deals on arrays.
"""
