"""The expression language. A design's text is parsed here, and never reaches Python's `eval`.

`lexer` and `parser` make a tree of `syntax` nodes. `checking` is the one pass that checks its names,
calls and types. `evaluator` then gives its value, which is one of the `objects`. `functions` is the
table in which each function is defined, and `operations` and `dice` hold their plain code.
`boards` has the graphs and their functions.

A *piece* is a card, token or die face, with named *fields*. Used as a number, it is its `value`. A
*pool* is a multiset, and a *list* is an ordered pool. A *component* is a pool that a design names.
Operators apply to a pool *piece by piece*, and a *reducer* such as `sum` makes one number of it.
A `Formula` is a checked expression that an analysis evaluates later, with its *own* names.
"""
