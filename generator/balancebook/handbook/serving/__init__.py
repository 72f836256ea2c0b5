"""`serve`: show the handbook while it is being worked out.

`server` answers the browser. `live` watches the sources, decides what is stale, and writes the site each
time that a chapter comes. A `Lane` is a process that writes chapters, which an edit may kill.
"""
