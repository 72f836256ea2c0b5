"""What the compiler makes and the machine runs."""
