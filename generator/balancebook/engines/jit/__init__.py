"""What any engine that numba compiles needs: decorators, a cache, typed records and random numbers.

Python calls compiled code only through an *entry* function, which is compiled on first use and then
kept on disk. Compiled code never allocates: it works on *records*, which are fixed NumPy structures
that copy in one step. It calls a *callback* by its address, so the two are compiled apart.
Only this package touches numba's internals.
numba fails to type some uses of `:=`, so compiled code has none.
"""
