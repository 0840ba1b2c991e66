"""Adapters to optional recognisers and encoders."""
