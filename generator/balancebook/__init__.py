"""Balancebook turns game designs into a balance handbook.

A *design* is one game's TOML file. Each of its *analyses* asks one kind of question, and gives
*figures*, which its *goals* are judged on. `docs/developing.md` follows a design through the layers.
"""

__version__ = "0.3.0"
