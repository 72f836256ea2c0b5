"""A value network with sparse inputs, of the sort that chess engines call NNUE.

Each value of an input has a *row* of weights, and the hidden layer is the sum of the rows in use. So a
move costs only the inputs that it changes. `rows` finds and makes rows, `heads` turns their sum into
predictions, and a `table` corrects those of familiar positions. `fitting` improves the weights from a
`replay` buffer.
"""
