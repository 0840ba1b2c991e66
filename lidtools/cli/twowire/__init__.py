"""Telephone corpora: two-wire calls and NIST's discs."""
