"""Read a built page as a designer would: each sentence, with the numbers that its section shows."""

import html
import json
import re
from dataclasses import dataclass

# A measured number has a decimal point or a percent sign. Whole numbers are mostly names and counts.
MEASURED = re.compile(r"(?<![\w.,])(\d[\d,]*(?:\.\d+)?(?=%)|\d[\d,]*\.\d+)")
NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")


def plain(markup):
    return html.unescape(re.sub(r"<[^>]+>", " ", markup))


def _numbers_in(data):
    if isinstance(data, dict | list):
        return [
            n for it in (data.values() if isinstance(data, dict) else data) for n in _numbers_in(it)
        ]
    if isinstance(data, str):
        return [float(it.replace(",", "")) for it in NUMBER.findall(data)]
    return [abs(data), 100 * abs(data)] if isinstance(data, float) else []


@dataclass
class Part:
    title: str
    markup: str

    @property
    def sentences(self):
        return list(
            map(plain, re.findall(r'<p class="bb-(?:answer|reply)">(.*?)</p>', self.markup))
        )

    @property
    def shown(self):
        """The numbers in its tables and charts."""
        cells = list(map(plain, re.findall(r"(?s)<t[dh][ >].*?</t[dh]>", self.markup)))
        scripts = map(
            json.loads,
            re.findall(r'(?s)<script type="application/json">(.*?)</script>', self.markup),
        )
        return _numbers_in([cells, [it.get("datasets", it) for it in scripts]])

    def unsupported(self):
        """Each number in a sentence that nothing in the section rounds to."""
        shown = self.shown
        for sentence in self.sentences:
            # The ends of an interval, and the goal's own bounds, are not results.
            said = re.sub(
                r"\(could be .*?\)|(the goal is|\bunder|\bover) [^ ].*?(\. |$|%)", "", sentence
            )
            for typed in MEASURED.findall(said):
                reach = 0.5001 * 10 ** -len(typed.partition(".")[2])
                if not any(abs(it - float(typed.replace(",", ""))) <= reach for it in shown):
                    yield f"{self.title}: {typed} in “{sentence}”"


def article(file):
    return re.search(r"(?s)<article.*</article>", file.read_text(encoding="utf-8"))[0]


def parts_of(markup):
    _, *pieces = re.split(r"(?s)<h[234][^>]*>(.*?)</h[234]>", markup)
    return [
        Part(plain(title).strip(" ¶"), body)
        for title, body in zip(pieces[::2], pieces[1::2], strict=True)
    ]


def prose_of(markup):
    """Without what quotes the design as it was typed: its inputs, lines to paste and unreached rules."""
    quoting = (
        r"<script.*?</script>|<pre.*?</pre>|<code.*?</code>|<p hidden>.*?</p>"
        r"|<p><strong>Inputs</strong></p>\s*<ul>.*?</ul>|(can reach|game reached) “.*?</li>"
    )
    return plain(re.sub(f"(?s){quoting}", " ", markup))


LEAKS = {
    "a key": r"\b[a-z]+_[a-z_]+\b|\[tune\]",
    "code": r"==|>=|<=|\+=|\b[a-z]+\([a-z]",
    "dust": r"\de[−-]\d|\d\.\d*(0000000|9999999)|[−+]<|\bnan\b",
    "a bare choice": r"\bFor [a-z]+, it\b|[Tt]he choice of [a-z]+ hardly|most taken for [a-z]",
}


def leaks(markup):
    text = " ".join(prose_of(markup).split())
    for name, pattern in LEAKS.items():
        for it in re.finditer(pattern, text):
            yield f"{name}: …{text[max(it.start() - 40, 0) : it.end() + 30]}…"
