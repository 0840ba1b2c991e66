# shellcheck shell=bash disable=SC2154,SC2034
# The slides' BT-WORD: a binary tree over the 512 commonest words of the best path, with C-norm.
need _words _mapped
word_counts trigrams ctm --format=ctm
step log/bt-word.train.log est-tree ark:trigrams/background.ark models/word.tree
step log/bt-word.score.log adapt-tree --relevance=1000 models/word.tree ark:trigrams/models.ark ark:- \| \
  score-tree --trials=data/pairs models/word.tree ark:- ark:trigrams/probes.ark raw/bt-word
finish bt-word cnorm raw/bt-word "${word_conditions[@]}"
uses[bt-word]="decode trigrams mfcc ubm mapped"
