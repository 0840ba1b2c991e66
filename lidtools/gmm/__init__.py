"""Diagonal Gaussian mixtures: the posterior kernel, training, adaptation and scoring."""
