"""Charts and the scripts that show them, from the cache when possible: Altair is slow to start."""

import json
from dataclasses import astuple, dataclass
from functools import cached_property
from importlib.metadata import version
from importlib.resources import files

from markupsafe import Markup

from balancebook.handbook.plots import Plot
from balancebook.study.cache import Cache, digest

ASSETS = "assets/balancebook"


@dataclass
class Studio:
    cache: Cache
    drawn: int = 0
    reused: int = 0

    @cached_property
    def _versions(self) -> str:
        return f"{version('altair')} {version('vl-convert-python')}"

    def spec(self, plot: Plot) -> Markup:
        """Vega-Lite JSON that is safe inside a script tag, and inert as Markdown."""
        key = f"chart {self._versions} {digest(json.dumps(astuple(plot)))}"
        if (text := self.cache.get(key)) is not None:
            self.reused += 1
            return Markup(text)
        from balancebook.handbook.charts import vega_lite

        text = json.dumps(vega_lite(plot), separators=(",", ":"), sort_keys=True, allow_nan=False)
        for sign in "<>&":
            text = text.replace(sign, f"\\u{ord(sign):04x}")
        self.cache.put(key, text)
        self.drawn += 1
        return Markup(text)

    def assets(self) -> dict[str, bytes]:
        own = files(__package__).joinpath("assets").iterdir()
        found = {f"{ASSETS}/{file.name}": file.read_bytes() for file in own}
        return {**found, f"{ASSETS}/vega.js": self._vega().encode()}

    def _vega(self) -> str:
        key = f"vega {self._versions}"
        if (script := self.cache.get(key)) is None:
            import altair
            import vl_convert

            release = "_".join(altair.SCHEMA_VERSION.split(".")[:2])
            bundle = vl_convert.javascript_bundle(vl_version=release)  # type: ignore[call-arg]
            notice = "/*! Vega, Vega-Lite, Vega-Embed and D3. See vega-licence.txt. */"
            # The bundle leaks its own names, which would clash with the theme's.
            script = f"{notice}\n(function(){{\n{bundle}\n}})();\n"
            self.cache.put(key, script)
        return script
