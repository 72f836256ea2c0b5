"""Try a design with other values for its params."""
