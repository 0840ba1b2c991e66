# shellcheck shell=bash
# What the two lattice systems share: expected counts of word bigrams, and their background model.
need _words
word_counts bigrams lat --format=kaldi --order=2
step log/bigrams.train.log est-ngram ark:bigrams/background.ark models/word.ngram
