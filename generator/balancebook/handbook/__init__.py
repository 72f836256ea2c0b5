"""Turn studies into Markdown, and Markdown into a site.

`sections` decides what goes on a page, `markdown` writes it through the `templates`, and `charts` draws
its pictures. `site` gathers the pages, runs MkDocs, and puts the result in place. `assets` holds the
styles and scripts that the pages load.
"""
