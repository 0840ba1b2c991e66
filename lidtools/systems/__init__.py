"""Whole trained systems: train, identify, enrol and verify."""
