"""Build the whole site.

A `Chapter` is every file for one game, and is cached whole, so an edit costs one game's work. `pages`
adds the home page and the page of changes. `build` runs MkDocs in a staging folder. `folders` then updates
`site/` and `build/`, where a *manifest* lists the generated files so that a designer's own are never touched.
"""
