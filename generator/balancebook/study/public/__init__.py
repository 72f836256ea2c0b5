"""What may leave a designer's repository: in a handbook, in stored figures or in a comment.

A column is *public* if the design reads it, or lists it in `face`. Any other is *private*, and so is
whatever a playtest log says in words that the design does not have. `columns` finds the public
columns, `quotes` takes private text out of messages, and `games` applies both to a studied game.
When in doubt each holds back, as `check` shows the designer everything.
"""
