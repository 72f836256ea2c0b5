"""Compare two states of the designs, through their reports alone.

A *side* is the working tree, a commit or a file, and the *base* is compared with the *head*. Each game
is reduced to a `GameRecord` of its inputs, goals, figures and findings. `compare` finds what really moved,
and `wording` and `formats` say it. A `Snapshot` is the records that a published version stores.
`public` cuts a record down to what may be published.
"""
