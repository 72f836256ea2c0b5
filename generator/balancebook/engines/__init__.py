"""The mathematics. An engine takes plain data and returns numbers, and knows nothing of TOML or pages.

Exact work spends a `Budget`, which counts operations and not seconds, so that every machine chooses
the same method. When it raises `OverBudget`, the caller simulates or refuses. Simulated work runs as
`Trials`: seeded batches of a fixed size, so that the number of workers changes no result.
"""
