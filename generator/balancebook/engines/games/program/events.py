"""What the log holds. An event is its type, the seats that see it, and four numbers."""

EVENT_WIDTH = 6
(
    BEGAN_TURN,  # seat
    CHOSE,  # seat, value (NO_OPTION for a group), whether that is a label, the choice's name
    ROLLED,  # 0, value, whether that is a label
    MEMBER,  # of a chosen group: copies, value, whether that is a label
    PASSED,  # the piles: 0, 1 for left or -1 for right, 0, their name
    CHANGED,  # address, new value, old value
    MOVED,  # from, to, kind, copies; the seats that do not see it still see the copies
    SHOWN,  # pile, 0, kind or -1 to begin with, copies
    OFFERED,  # the CHOOSE, option, whether it was taken, its place among the options
    COUNTED,  # 0, a reading of a roll whose dice are not known
    LOST,  # the log was full
) = range(11)
NAME_STEP = 16  # in NOTE, the type of event plus this times a name
EVERYONE = 255
AS_ITS_PILE = 256  # for a roll that is seen only by the piece that it adds
