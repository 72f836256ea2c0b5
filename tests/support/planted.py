"""A project in which everything private is marked, and a search for the mark."""

import base64
import binascii
import gzip
import html
import io
import re
import zipfile
from contextlib import suppress
from urllib.parse import unquote

import openpyxl
import tomlkit

from support import ROOT

MARK = "zqx"
FEE = 918273  # a private number
KINDS = ROOT / "generator/balancebook/kinds"
CARDS = [
    ["Name", "Qty", "Cost", "Power", "Text", "zqx remarks", "Fee", "Zqx number in deck"],
    ["Imp", 2, 1, 1, "Bites", "zqx draft, cost zqx", FEE, 1],
    ["Imp", 1, 1, 1, "Bites", "zqx reprint", FEE + 1, 2],
    ["Ogre", 2, 3, 5, "Stamps", "Zqx ö owes us", FEE + 2, 3],
    ["Elf", 3, 2, 2, "Sings", "Dragon", FEE + 3, 4],
    [],
    ["Note: ask zqx about the art"],
]
LOG = """Date,Name,Email,First,Winner,Side,Zqx,Version
2026-01-01,Zqxa,zqxa@example.invalid,Zqxa,Zqxa,Pirates,3,1.0
2026-01-02,Zqxb,zqxb@example.invalid,Zqxa,Zqxb,Zqxb (Pirates),1,zqx's copy
2026-01-03,Zqxc,zqxc@example.invalid,Zqxc,Zqxc,Navy,2,1.0
2026-01-04,Zqxd,zqxd@example.invalid,Zqxd,,zqx@example.invalid,2,1.0,zqx left early
2026-01-05,Zqxe,zqxe@example.invalid,Zqxe,Zqxe,Pirates,2,1.0

Zqxa,3
"""
GRID = [
    ["Made by zqx: column beats row"],
    ["", "Ash", "Birch", "Cedar", "Zqx notes"],
    ["Ash", 5, 3, 6, "zqx says so"],
    ["Birch", 7, 5, 4, "zqx again"],
    ["Cedar", 4, 6, 5, "zqx once more"],
    ["Note: zqx counted these"],
]
LISTING = (
    "Mine,Theirs,Result,Zqx\nAsh,Birch,30%,zqx a\nAsh,Cedar,60%,zqx b\nBirch,Cedar,40%,zqx c\n"
)
PAYOFFS = [
    ["", "Left", "Right", "Zqx remarks"],
    ["Up", 1, -2, "zqx likes this"],
    ["Down", -1, 3, "zqx does not"],
]
GAMBIT = 'NFG 1 R "Duel" { "A" "B" } { 2 2 }\n"zqx comment"\n1 -1 -1 1 -1 1 1 -1\n'
DESIGN = """# zqx wrote this
title = "Planted"
params.fee = 2  # zqx chose this
components.cards.file = "cards.xlsx"
components.artists.file = "artists.csv"
components.tokens.pieces = [{ name = "Gem", worth = 2, note = "zqx inline" }, { name = "Dust", worth = 1 }]

[analysis.draw]
kind = "odds"
ask.dear = "deal(cards).cost > fee"
ask.gem = "deal(tokens).worth > 1"
ask.slip = "deal(cards) == 'Dragon'"

[analysis.curve]
kind = "costing"
from = "cards"
cost = "cost"
stats = ["power"]

[analysis]
grid = { kind = "matchups", file = "grid.xlsx" }
listing = { kind = "matchups", file = "listing.csv" }
payoffs = { kind = "matrix", file = "payoffs.xlsx" }
chosen = { kind = "matrix", file = "payoffs.xlsx", columns = ["Left", "Right"] }
gambit = { kind = "matrix", file = "duel.nfg" }

[goal]
dear = { value = "draw.dear", max = "50%" }
field = { value = "grid.average", max = "90%" }
slip = { value = "draw.slip", max = "50%" }

[variant.dearer]
components.cards.set.Ogre = { cost = 4, fee = 918279, zqx_remarks = "zqx set" }

[playtest.first]
file = "log.csv"
figure = "draw.gem"
outcome = "winner == first"
where = "name != 'Zqxe'"

[playtest.sides]
file = "log.csv"
figure = "draw.dear"
outcome = "side == 'Pirates'"
"""
GAME = '''
[analysis.duel]
kind = "game"
players = 2
bots = ["random"]
trials = 20
table = { deck.holds = "cards", taken = {} }
player.gold = 0
score = "gold"
rules = """
each player:  # zqx asked for card.fee here
  pick card from deck to taken
  gold += card.power
"""
'''


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    hidden = book.create_sheet("zqx contracts")
    hidden.append(["zqx artist", FEE])
    hidden.sheet_state = "hidden"
    book.properties.creator = "zqx author"
    book.save(data := io.BytesIO())
    return data.getvalue()


def plant(designer, design=DESIGN, cards=CARDS):
    files = {
        "game.toml": design,
        "cards.xlsx": workbook(cards),
        "artists.csv": f"Name,Cost\nZqx artist,{FEE}\n",
        "log.csv": LOG,
        "grid.xlsx": workbook(GRID),
        "listing.csv": LISTING,
        "payoffs.xlsx": workbook(PAYOFFS),
        "duel.nfg": GAMBIT,
    }
    for name, content in files.items():
        designer.write(content, f"designs/{name}")


def plant_examples(designer):
    """Each kind's example that lists pieces, with those moved to a workbook. Gives the kinds."""
    kinds = []
    for example in sorted(KINDS.glob("*/example.toml")):
        kind, design = (
            example.parent.name,
            tomlkit.parse(example.read_text(encoding="utf-8")).unwrap(),
        )
        listed = {name: it for name, it in design.get("components", {}).items() if "pieces" in it}
        for name, component in listed.items():
            pieces = component.pop("pieces")
            fields = list(dict.fromkeys(field for piece in pieces for field in piece))
            rows = [[*map(it.get, fields), f"zqx {n}", FEE + n] for n, it in enumerate(pieces)]
            component["file"] = f"{kind}-{name}.xlsx"
            designer.write(
                workbook([[*fields, "Zqx", "Fee"], *rows]), f"designs/{component['file']}"
            )
        if listed:
            designer.write(f"# zqx\n{tomlkit.dumps(design)}", f"designs/{kind}.toml")
            kinds.append(kind)
    return kinds


def _readings(data):
    """The text that could be got out of these bytes."""
    if data.startswith(b"PK\x03\x04"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        for name in archive.namelist():
            yield from _readings(archive.read(name))
    elif data.startswith(b"\x1f\x8b"):
        yield from _readings(gzip.decompress(data))
    else:
        text = html.unescape(unquote(data.decode(errors="ignore").replace("\0", "")))
        text = re.sub(r"\\u([0-9a-fA-F]{4})", lambda it: chr(int(it[1], 16)), text)
        yield re.sub(_BASE64, "", text)
        for encoded in re.findall(_BASE64, text):
            with suppress(binascii.Error):
                inner = base64.b64decode(encoded + "==")
                if inner.isascii() or inner.startswith((b"PK", b"\x1f\x8b")):
                    yield from _readings(inner)


_BASE64 = r"[A-Za-z0-9+/]{40,}"
# The mark, or a fee with or without a separator. Digits within a longer number or a digest do not count.
_TRACE = re.compile(rf"(?i){MARK}|(?<![\w.])918,?2[78]\d(?!\w)")


def traces_in(data):
    found = ((text, it) for text in _readings(data) for it in _TRACE.finditer(text))
    return [text[max(it.start() - 60, 0) : it.end() + 30] for text, it in found]


def traces_under(folder):
    """By file. The theme's source maps hold every three letters, and nothing of ours."""
    files = [it for it in folder.rglob("*") if it.is_file() and not it.name.endswith(".map")]
    assert files
    found = {it.relative_to(folder).as_posix(): traces_in(it.read_bytes()) for it in files}
    return {name: traces[:3] for name, traces in found.items() if traces}
