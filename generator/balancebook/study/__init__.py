"""Load a design, run its analyses, and judge its goals.

`load` reads a file into a `Design`, `run` gets each analysis's reports, and `figures` evaluates
expressions over them, for `goals`, notes and `playtests`. A `Study` is all of that for one design
or variant, and a `Game` is a design's study with those of its variants. `games` does a whole game,
and `questions` does only what one `eval` needs. `public` takes out of a game whatever must not be published.
"""
