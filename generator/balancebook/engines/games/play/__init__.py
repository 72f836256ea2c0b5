"""Play games between bots and people."""
