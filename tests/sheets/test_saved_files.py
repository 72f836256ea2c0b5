"""Files as people really save them read like clean ones."""

import pytest

from balancebook.core.text import decode, lossless_encoding
from support.samples import SMALL

CLEAN = "name,value,count,weight\nPièce,1.5,2,0.25\nDebt,-10,1,3\nCrown,1200,1,\n"
SEMICOLONS = CLEAN.replace(",", ";")
DESIGN = '[components.bag]\nfile = "data/bag.csv"'
ASKED = ("sum(bag)", "count(bag.name == 'Pièce')", "sum(bag.Weight)")

FORMS = {
    "clean": CLEAN.encode(),
    "marked": CLEAN.encode("utf-8-sig"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 unmarked": CLEAN.encode("utf-16-le"),
    "windows": CLEAN.encode("cp1252"),
    "dos": CLEAN.encode("cp1252") + b"\x1a",
    "utf-32": CLEAN.encode("utf-32"),
    "decomposed": CLEAN.replace("è", "e\u0300").encode(),
    "semicolons": SEMICOLONS.encode(),
    "decimal commas": SEMICOLONS.replace(".", ",").encode(),
    "point thousands": SEMICOLONS.replace(".", ",").replace("1200", "1.200").encode(),
    "comma thousands": CLEAN.replace("1200", '"1,200"').encode(),
    "declared": ("sep=;\n" + SEMICOLONS).encode(),
    "title and blanks": ("Loot, second draft\n,,,\n" + CLEAN.replace("\n", "\n\n")).encode(),
    "headers": CLEAN.replace("name,value,count,weight", " Name , VALUE,Count ,Weight,").encode(),
    "accounting": CLEAN.replace("-10", "(10)").encode(),
    "fenced": f"```csv\n{CLEAN}```\n".encode(),
    "formulas": CLEAN.replace("1200", "12 * 100").replace("0.25", "=1/4").encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_csv(designer, form):
    designer.write(FORMS[form], "designs/data/bag.csv")
    assert designer.exact(DESIGN, *ASKED) == ["1193", "2", "7/2"]


def test_one_column_with_decimal_commas(designer):
    designer.write("Loot\nvalue\n1,5\n2\n", "designs/data/bag.csv")
    assert designer.exact(DESIGN, "sum(bag)") == ["7/2"]


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("name;value\nA;1,200\n", 2, "thousands separator"),
        ("name;value\nA;1.200\n", 2, "thousands separator"),
        ("name,value\nA,1\nB,1,5\n", 3, "3 cells, but the header has 2"),
        ('name,value\n"A,1\nB,2\n', 2, "close every quote"),
        ("name,value,Value\nA,1,2\n", 1, "two columns"),
        ("A,1\nB,2\n", 1, "no header row"),
        ("name,count\nA,1\n\nB,many\n", 4, "cell B4 (count): unknown name `many`"),
        ("name,value\nA,2026-01-02\n", 2, "a date"),
        ("", 1, "empty"),
    ],
)
def test_csv_errors_point_into_the_csv(designer, text, line, message):
    designer.write(text, "designs/data/bag.csv")
    (error,) = designer.errors(DESIGN + '\n[params]\nworth = "sum(bag)"')
    assert error.startswith(f"designs/data/bag.csv:{line}: ")
    assert message in error


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_toml(designer, encoding):
    design = SMALL.replace("Us", "海賊").replace("\n", "\r\n").encode(encoding)
    assert designer.exact(design, "deal.win(side='海賊', taken=2)") == ["1/3"]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("text", ["Name,Cost\nÉpée,1\n", "BMW,1\nFiat,2\n", "Name,Cost\nImp,1\n"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        *(("", it) for it in ("utf-8", "cp1252", "utf-16-le", "utf-16-be")),
        *(("\ufeff", it) for it in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")),
    ],
)
def test_text_is_read_and_written_back_as_it_was(mark, encoding, text, ending):
    data = (mark + text.replace("\n", ending)).encode(encoding)
    assert decode(data, "file") == text
    codec = lossless_encoding(data)
    # What is added to plain ASCII is written as UTF-8.
    added = "é".encode("utf-8" if data.isascii() and b"\0" not in data else encoding)
    assert (data.decode(codec) + "é").encode(codec) == data + added


def test_toml_as_old_notepad_saves_it(designer):
    design = SMALL.replace("Us", "Épées").encode("cp1252")
    assert designer.exact(design, "deal.win(side='Épées', taken=2)") == ["1/3"]
