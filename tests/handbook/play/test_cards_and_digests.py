"""What a play page is given: its cards' labels and faces, and the rules that its links are tied to."""

import base64
import io
import json
import re

import pytest
from PIL import Image

from balancebook.core.report import Playable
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


def extras_of(designer, design, cards=CARDS):
    return json.loads(spec_of(designer, design, cards).playable(Playable("", "{}", "")).extras)


def cards_of(designer, design, cards=CARDS):
    return {
        name: [
            it
            for it in (
                face["cost"],
                *face["tags"],
                *(" ".join(it[:2]) for it in face["stats"]),
                face["text"],
            )
            if it
        ]
        for name, face in extras_of(designer, design, cards)["faces"]
    }


def with_face(face):
    return DESIGN.replace('"cards.csv"', f'"cards.csv"\nface = {face}')


def test_a_card_shows_what_the_rules_read_and_its_text(designer):
    ace = ["1", "High"]
    assert cards_of(designer, DESIGN) == {"Ace #1": ace, "Ace #2": ace, "Imp": ["2", "Bites"]}


@pytest.mark.parametrize(
    ("effect", "text"),
    [
        ("gold += 2; gold -= 1", "+2 gold. −1 gold."),
        ("draw 2 from deck to hand", "Draw 2 cards to the hand."),
        ("if gold >= 3: win", "If the gold is at least 3, you win."),
        ("gold += this.cost * 2", "Gain gold equal to its cost times 2."),
    ],
)
def test_a_card_shows_no_code_and_no_zeros(designer, effect, text):
    design = DESIGN.replace("+ bonus\n", "+ bonus + card.fee\n  do card.effect\n")
    cards = f"Name,Cost,Fee,Effect\nImp,0,4,{effect}\n"
    assert cards_of(designer, design, cards) == {"Imp": ["Fee 4", text]}


def test_how_to_win_is_told_from_the_rules(designer):
    design = (
        DESIGN.replace("players = 1", "players = 2")
        .replace("as 1", "each player")
        .replace('score = "gold"', 'score = ["sum(hand.cost)", "-gold"]')
    )
    assert extras_of(designer, design.replace("+ bonus\n", "\n  if gold > caution: win\n"))[
        "how_to_win"
    ] == [
        "You win when the gold is more than 2.",
        "Otherwise, whoever ends with the highest score wins.",
        "Your score is the total cost in the hand.",
        "A tie is broken by the gold (lowest wins).",
    ]


def test_how_to_play_follows_each_case_and_stays_text(designer):
    keys = 'how_to_play = "Get **{{ bonus * 10 }}** <script>"\nsweep.bonus = "1..2"\nscore ='
    designer.write(CARDS, "designs/cards.csv")
    designer.write(DESIGN.replace("score =", keys))
    designer.build()
    page = designer.read("build/play/game/g/index.html")
    assert re.findall(r"Get <strong>(\d+)</strong> &#60;script", page) == ["10", "20"]
    assert "Get <strong>10" in designer.read("build/playtester-sheets/game/index.html")
    (error,) = designer.errors(DESIGN.replace("score =", keys.replace("bonus *", "bonsu *")))
    assert "how_to_play: unknown name `bonsu`; did you mean `bonus`?" in error


def test_a_picture_is_shrunk_and_a_bad_one_is_only_a_warning(designer):
    def build_with(colour):
        Image.new("RGB", (2000, 1000), colour).save(designer.root / "designs/imp.png")
        warnings = designer.build().err
        (data,) = re.findall(r"image/webp;base64,([^\"]+)", designer.read("site/play/game/g.md"))
        return warnings, Image.open(io.BytesIO(base64.b64decode(data)))

    designer.write(DESIGN)
    designer.write("Name,Cost,Picture\nImp,1,imp.png\nOgre,1,ask Sam\n", "designs/cards.csv")
    for colour, channel in (("red", 0), ("blue", 2)):
        warnings, picture = build_with(colour)
        assert (warnings, picture.size, picture.getpixel((9, 9))[channel] > 240) == (
            "",
            (320, 160),
            True,
        )
    assert "ask Sam" not in designer.read("site/play/game/g.md")
    designer.write("secret", "designs/text.png")
    Image.new("RGB", (9, 9)).save(designer.root.parent / "outside.png")
    rows = "A,1,imp.png\nB,1,text.png\nC,1,../../outside.png\nD,1,gone.jpg\n"
    designer.write(f"Name,Cost,Picture\n{rows}", "designs/cards.csv")
    warnings, _ = build_with("red")
    assert re.findall(r"picture `(.*?)` is left off", warnings) == [
        "text.png",
        "../../outside.png",
        "gone.jpg",
    ]


def test_a_face_lists_the_fields(designer):
    assert cards_of(designer, with_face(["Suit", "fee"])) == {
        "Ace (spades)": ["spades", "Fee 40"],
        "Ace (hearts)": ["hearts", "Fee 40"],
        "Imp": ["Fee 70"],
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
        ("+ bonus", "+ bonus\n  if card.fee > 50: say 'Dear, in {{ card.suit }}'", False),
        ('score = "gold"', 'score = "gold"\nlabels.gold = false\nhow_to_play = "Pick."', False),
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
