"""Session compensation: within-class directions, NAP, WCCN, latent factors and i-vectors."""
