# shellcheck shell=bash disable=SC2154,SC2034
# The slides' NGRAM-WORD: the likelihood ratio of n-gram models of the word lattices, with ZT-norm.
need _bigrams
step log/ngram-word.score.log score-ngram --relevance=1000 --trials=data/pairs \
  models/word.ngram ark:bigrams/models.ark ark:bigrams/probes.ark raw/ngram-word
finish ngram-word ztnorm raw/ngram-word "${word_conditions[@]}"
uses[ngram-word]="decode bigrams"
