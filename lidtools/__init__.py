"""Kaldi-style tools for spoken language detection and speaker verification."""

__version__ = "0.1.0"
