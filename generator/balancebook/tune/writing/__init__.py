"""Save a solution: params in the `design_file`, and cells in their `spreadsheet` or else under `set`."""
