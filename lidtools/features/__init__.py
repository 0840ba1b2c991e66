"""The front end: cepstra, deltas, voice activity, normalisation and augmentation."""
