"""Turn studies into Markdown, and Markdown into a site."""
