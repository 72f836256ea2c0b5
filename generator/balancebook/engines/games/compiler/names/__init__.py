"""What names mean, and where they are kept."""
