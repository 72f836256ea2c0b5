"""Designs that several tests start from."""

from pathlib import Path

BLAGGARDS = (Path(__file__).parent.parent / "designs" / "blaggards.toml").read_text(
    encoding="utf-8"
)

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
