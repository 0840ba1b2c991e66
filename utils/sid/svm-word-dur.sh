# shellcheck shell=bash disable=SC2154,SC2034
# The slides' SVM-WORD_DUR: how long the commonest words and their phones last, with T-norm.
need _words
for set in "${sets[@]}"; do cat "tokens/$set".{ctm,phones.ctm} | sed '/^;;/d' | update "durations/$set.ctm"; done
index_pools durations ctm
for pool in "${pools[@]}"; do
  step "log/svm-word-dur.$pool.log" compute-word-durations "--spk2utt=tokens/$pool.pool" \
    durations/background.ctm "durations/$pool.ctm" "ark:vectors/svm-word-dur.$pool.ark"
done
step log/svm-word-dur.score.log \
  est-svm --spk2utt=data/models ark:vectors/svm-word-dur.background.ark ark:vectors/svm-word-dur.sessions.ark - \| \
  score-svm --trials=data/pairs - ark:vectors/svm-word-dur.probes.ark raw/svm-word-dur
finish svm-word-dur tnorm raw/svm-word-dur "${word_conditions[@]}"
uses[svm-word-dur]="decode"
