# shellcheck shell=bash disable=SC2154,SC2034
# The slides' SVM-WORD: sparse TFLOG vectors of the word lattices' n-grams, with no score normalisation.
need _bigrams
for pool in "${pools[@]}"; do
  step "log/svm-word.$pool.log" ngrams-to-vectors --weighting=tflog --power=0.5 --length-norm \
    models/word.ngram "ark:bigrams/$pool.ark" "ark:vectors/svm-word.$pool.ark"
done
step log/svm-word.score.log \
  est-svm --spk2utt=data/models ark:vectors/svm-word.background.ark ark:vectors/svm-word.sessions.ark - \| \
  score-svm --trials=data/pairs - ark:vectors/svm-word.probes.ark raw/svm-word
finish svm-word no-norm raw/svm-word "${word_conditions[@]}"
uses[svm-word]="decode bigrams"
