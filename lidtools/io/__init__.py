"""Files and streams: Kaldi tables and objects, audio, text lists and stored models."""
