"""Build small designs for the kinds that tabulate."""

from support import example_file


def example(name):
    return example_file(name).read_text(encoding="utf-8")


def analysis(kind, body):
    return f'[analysis.a]\nkind = "{kind}"\n{body}\n'


def curves(*lines):
    return analysis("scoring", "\n".join(['sizes = "1..6"', *lines]))


def cards(rows, extra=""):
    pieces = ", ".join(
        f'{{ name = "{n}", mana = {m}, hit = {h}, life = {v} }}' for n, m, h, v in rows
    )
    body = f'from = "cards"\ncost = "mana"\nstats = ["hit", "life"]\n{extra}'
    return f"[components.cards]\npieces = [{pieces}]\n" + analysis("costing", body)


FAIR = [(f"C{h}{v}", h + v, h, v) for h in range(1, 5) for v in range(1, 4)]
BAZAAR, SETS = example("desert-bazaar"), example("set-scoring")
ELEVEN = example("take-stock").split("[analysis.eight]")[0]
GEMS = analysis("collection", 'supply = { a = 3, b = 3 }\nscore = "a^2 + b^2 + 0 * min(a, b)"')
SELL = analysis("choice", 'situations.x = "1..4"\noptions.keep = "x"\noptions.sell = 1')
