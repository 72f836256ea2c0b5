"""The sections of a game's page."""
