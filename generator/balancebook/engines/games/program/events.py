"""What the log holds. An event is its type, the seats that see it, and four numbers."""

EVENT_WIDTH = 6
(
    BEGAN_TURN,  # seat
    CHOSE,  # seat, value (NO_OPTION for a group), whether that is a label, the choice's name
    ROLLED,  # 0, value, whether that is a label
    MEMBER,  # of a chosen group: copies, value, whether that is a label
    PASSED,  # the piles: a bit for each seat that sits out, 1 for left or -1 for right, 0, their name
    CHANGED,  # address, new value, old value
    MOVED,  # from, to, kind, copies; the seats that do not see it still see the copies
    SHOWN,  # pile, 0, kind or -1 to begin with, copies
    OFFERED,  # the CHOOSE, option, whether it was taken, its place among the options
    COUNTED,  # 0, a reading of a roll whose dice are not known
    LOST,  # the log was full
    PEEKED,  # pile, the place from its top, kind, 1
    MARKED,  # the mark's address, kind, new value, old value or NO_OPTION
    POINTED,  # 0, the slot of a piece that is chosen or moved, which tells it from others of its kind
    SETTLED,  # a place in a pile was decided, and not all will see it
    SHUFFLED,  # 0, pile
    AT_BOTTOM,  # 0, the pile whose bottom the next moves use
    RESPONDED,  # the owner, the label of a piece whose `when` is followed, 1, the event's name
    # Nobody sees these three. They say what the next events are for.
    DEALT,  # a player's pile, the pile that it draws a piece from
    TURNED_UP,  # the current seat or 0, the pile that a piece is drawn from to anywhere else
    SCORED,  # 0, the number of a statement that changes the score
    SAID,  # 0, the number of a line of `say`
    QUOTED,  # in that line: copies or a fraction's bottom, value, whether that is a label, place and form
) = range(23)
# What is quoted. The event has this plus FORMS times its place in the line.
A_THING, A_SEAT, A_FRACTION, FORMS = range(4)
NAME_STEP = 32  # in NOTE, the type of event plus this times a name
EVERYONE = 255
SET_UP = 511  # everyone knows of it, and a story leaves it out
AS_ITS_PILE = 256  # for a roll that is seen only by the piece that it adds
