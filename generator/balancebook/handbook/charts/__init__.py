"""Turn a report's charts and heat maps into Vega-Lite.

A `Plot` is a chart's numbers, with the goals' *bands* added. A *layout* is everything about a picture
except its numbers. Altair draws a layout once and `renderer` caches it, because Altair is slow to start.
"""
