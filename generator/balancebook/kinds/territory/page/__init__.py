"""What the page shows of a game of territory: charts, tables and a replay."""
