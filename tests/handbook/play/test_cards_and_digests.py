"""What a play page is given: its cards' labels and faces, and the rules that its links are tied to."""

import pytest

from balancebook.study.questions import open_design
from balancebook.study.run.cache import digest

CARDS = """Name,Qty,Cost,Suit,Text,Fee
Ace,1,1,spades,High,40
Ace,1,1,hearts,High,40
Imp,2,2,,Bites,70
"""
DESIGN = """params = { bonus = 1, caution = 2 }
[components.cards]
file = "cards.csv"
[analysis.g]
kind = "game"
players = 1
bots = ["random"]
table = { deck = { holds = "cards", seen_by = "everyone" }, hand = {}, gold = 0 }
score = "gold"
strategy.mean.card = "caution - card.cost"
rules = '''
as 1:
  pick card from deck to hand
  gold += card.cost + bonus
'''
"""


def spec_of(designer, design=DESIGN, cards=CARDS):
    designer.write(cards, "designs/cards.csv")
    return open_design(designer.write(design), None, {}).analyses["g"].specs[0][1]


def cards_of(designer, design):
    program = spec_of(designer, design).program
    return {
        program.labels[it]: list(face)
        for it, face in zip(program.kinds, program.faces, strict=True)
    }


def with_face(face):
    return DESIGN.replace('"cards.csv"', f'"cards.csv"\nface = {face}')


def test_a_card_shows_what_the_rules_read_and_its_text(designer):
    ace = [("cost", "1"), ("text", "High")]
    imp = [("cost", "2"), ("text", "Bites")]
    assert cards_of(designer, DESIGN) == {"Ace #1": ace, "Ace #2": ace, "Imp": imp}


def test_a_face_lists_the_fields_in_order(designer):
    assert cards_of(designer, with_face(["Suit", "cost"])) == {
        "Ace (spades)": [("suit", "spades"), ("cost", "1")],
        "Ace (hearts)": [("suit", "hearts"), ("cost", "1")],
        "Imp": [("cost", "2")],
    }
    assert cards_of(designer, with_face([]))["Imp"] == []
    (error,) = designer.errors(with_face(["cost", "siut"]))
    assert error.endswith("cards.face[2]: no piece has a field `siut`; did you mean `suit`?")


def test_a_design_that_names_a_card_by_an_unread_field_still_can(designer):
    design = DESIGN.replace('"caution - card.cost"', '["Ace (hearts)"]')
    assert list(cards_of(designer, design)) == ["Ace (spades)", "Ace (hearts)", "Imp"]


def test_the_digest_in_stored_links_never_changes(designer):
    assert digest(spec_of(designer).canonical_rules)[:12] == "cad05f015832"


@pytest.mark.parametrize(
    ("old", "new", "is_a_change"),
    [
        ("  gold += card.cost + bonus", "\n  gold+=card.cost+bonus  # paid at once", False),
        ("caution = 2", "caution = 3", False),
        ("caution - card.cost", "card.fee", False),
        ('score = "gold"', 'score = "gold"\nask.rich = "gold > 2"', False),
        ('"cards.csv"', '"cards.csv"\nface = ["suit"]', False),
        ("Bites,70", "Hisses,80", False),
        ("bonus = 1", "bonus = 2", True),
        ("+ bonus", "- bonus", True),
        ("  gold +=", "gold +=", True),
        ("gold = 0", "gold = 1", True),
        ('score = "gold"', 'score = "-gold"', True),
        ("players = 1", "players = 2", True),
        ("Imp,2,2", "Imp,2,3", True),
        ("Imp,2,2", "Imp,3,2", True),
        ("hearts", "spades", True),
    ],
)
def test_a_link_is_tied_to_the_rules_alone(designer, old, new, is_a_change):
    assert old in DESIGN + CARDS
    edited = spec_of(designer, DESIGN.replace(old, new), CARDS.replace(old, new))
    assert (edited.canonical_rules != spec_of(designer).canonical_rules) == is_a_change
