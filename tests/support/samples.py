"""Designs that several tests start from."""

import json

from support import ROOT

BLAGGARDS = (ROOT / "designs" / "blaggards.toml").read_text(encoding="utf-8")

# Two of 1, 2, 3, 4 against the other two: leads of ±4, ±2 and twice 0.
SMALL = """\
title = "Small"
[params]
top = 4
[components.bag]
values = [1, 2, 3, "top"]
[analysis.deal]
kind = "split"
from = "bag"
containers = [1, 1, 1, 1]
sides = ["Us", "Them"]
taken = "1..3"
"""

ATTACK = (
    "</title><img src=x onerror=window.hacked=1></script><script>window.hacked=1</script> "
    "{: onclick=x } *a* [b](c) | `d` --8<-- 'mkdocs.yml' &amp; \\ {% raw %} ${e}"
)
HOSTILE = f"""\
title = '''{ATTACK} '''
summary = '''{ATTACK} '''
notes = '''
<script>window.hacked=1</script>

**bold** [click](javascript:window.hacked=1) ![far](http://example.com/far.png)
{{: onclick="window.hacked=1" }}

--8<-- "mkdocs.yml"

# A heading {{ onclick=x }}

- one {{{{ "<b>live</b>" }}}}
  - two

```html
<img src=x onerror="window.hacked=1">
```
'''
[components.bag]
pieces = [
  {{ name = '''{ATTACK} ''', value = 0, count = 2 }},
  {{ name = "='=1+1'", value = 1 }},
  {{ name = "@SUM(A1);=2+2", value = 2 }},
  {{ name = "__proto__", value = 3 }},
  {{ name = "hp.max", value = 5 }},
]
[analysis.goals]
kind = "split"
title = '''{ATTACK} '''
from = "bag"
containers = [1, 2, 2]
sides = ['''{ATTACK} ''', "-constructor"]
taken = "1..2"
words = {{ container = '''+"{ATTACK} ''', score = "image" }}
[goal."<b>"]
text = '''{ATTACK} '''
value = "goals.win"
min = "10%"
[variant."<i>"]
title = '''{ATTACK} '''
analysis.goals.containers = [1, 1, 2]
"""
HOSTILE += """
[components.cards]
pieces = [
  { name = TEXT, mana = 9, hit = 1 },
  { name = "B", mana = 1, hit = 2 },
  { name = "C", mana = 2, hit = 3 },
]
[analysis.duel]
kind = "matrix"
players = [TEXT, "toString"]
rows = [TEXT, "+1"]
payoffs = [[1, -2], [-1, 3]]
resources.constructor = 1
realise = {}
[analysis.workers]
kind = "placement"
players = [TEXT, "B"]
workers = 1
resources.gold = 1
spaces = [{ name = TEXT, gives.gold = 2 }, { name = "=A1", gives.gold = 1 }]
[analysis.sets]
kind = "scoring"
sizes = "1..3"
curves.TEXT = [1, 3, 6]
[analysis.rates]
kind = "efficiency"
baseline = TEXT
actions = [{ name = TEXT, cost = 1, reward = 1 }, { name = "B", cost = "0..2", reward = 1 }]
plans.TEXT = ["B"]
[analysis.pick]
kind = "choice"
situations = { a = [TEXT, "b"], x = "1..2", y = [TEXT, "c"] }
options.TEXT = "x"
options.other = 1.5
[analysis.dots]
kind = "territory"
board = { rows = 2, columns = 2 }
terrain = "bag"
trials = 20
density = 1
markers = [{ name = TEXT, token = "<i>&" }]
power_ups.TEXT = { effect = "add", icon = "<img" }
[params]
side = '"a"'
[tune]
vary.side = [TEXT, "a"]
[goal.sided]
text = TEXT
value = "side == 'a'"
min = 1
[analysis.draw]
kind = "process"
words.step = TEXT
start.seen = 0
let.piece = "deal(bag, 2)"
next.seen = "seen + 1"
until = "seen == 3"
[analysis.prices]
kind = "costing"
from = "cards"
cost = "mana"
stats = ["hit"]
""".replace("TEXT", json.dumps(ATTACK))

GOAL = '[goal.g]\ntext = "Few ties"\nvalue = "deal.tie(taken=2)"\nmax = "20%"\n'
MET, MISSED = SMALL.replace("top = 4", "top = 5") + GOAL, SMALL + GOAL  # ties: 0 and 1/3
