"""Load a design, run its analyses, and judge its goals.

`files` finds and parses a design, and `scope` evaluates its params and components in order of dependence.
`load` makes a `Design` of those, and `run` gets each analysis's reports. `figures` evaluates expressions
over them, for `goals`, notes and the `evidence` of playtests.
A `Study` is all of that for one design
or variant, and a `Game` is a design's study with those of its variants. `games` does a whole game,
and `questions` does only what one `eval` needs. `public` takes out of a game whatever must not be published.
"""
