"""Fixed-length expansions of an utterance, and the back ends that score them."""
