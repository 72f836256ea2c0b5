"""Pools, as streams that emit a loop when something reads them."""
