"""Two-wire calls."""
