"""Data directories and tables."""
