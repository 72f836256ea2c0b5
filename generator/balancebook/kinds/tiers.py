"""The tiers of a tier list."""

# Each tier, with how far from even it is.
GAPS = {
    "S": "over 5 points above",
    "A": "2 to 5 points above",
    "B": "within 2 points",
    "C": "2 to 5 points below",
    "D": "over 5 points below",
}


def tier_of(gap: float) -> str:
    """For a share of the wins, less an even share. On the line between two tiers, it is the one nearer to even."""
    points = round(100 * gap, 9)
    steps = (abs(points) > 2) + (abs(points) > 5)
    return list(GAPS)[2 - steps if points > 0 else 2 + steps]
