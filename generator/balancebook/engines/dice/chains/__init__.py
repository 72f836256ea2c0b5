"""Solve a process exactly, as a Markov chain.

`transitions` gives the outcomes of one step, `state_space` finds the states that can be reached, and
`process_solver` hands them to `engines.markov`.
"""
