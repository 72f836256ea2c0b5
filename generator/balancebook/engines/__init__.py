"""The mathematics. Nothing here knows of TOML, pages or git."""
