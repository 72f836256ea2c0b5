"""Compile the boards' functions. Each emits the code for what `language.boards` does.

They need no instruction of their own. A board is some constant tables, and a search is a loop over them.
"""
