"""A game as the designer wrote it. Nothing here needs NumPy.

`clauses` cuts the text at its colons, semicolons and indents, and `reader` turns the clauses into
`statements`. A `GameDefinition` holds those with the declared names, the score and the strategies.
`checks` follows every path through them, with `secrets` and `loops` to say who can see each value.

A *declared* name is on the table or belongs to each player. Any other name that a statement sets is a
*scratch* name of its *routine*: the main rules, one `rule`, or one *effect* from a piece's field.
"""
