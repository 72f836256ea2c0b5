"""Read logs of real plays.

`log` reads each row as a `LoggedPlay`: an outcome, in one case of a figure. `entries` reads its cells.
"""
