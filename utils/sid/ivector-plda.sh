# shellcheck shell=bash disable=SC2154,SC2034
# I-vectors with length normalisation, PLDA and adaptive S-norm.
step log/ivector-plda.train.log est-ivector-extractor ubm/final.dubm ark:stats/background.ark models/extractor
for pool in "${pools[@]}"; do
  step "log/ivector-plda.$pool.log" \
    extract-ivectors ubm/final.dubm models/extractor "ark:stats/$pool.ark" "ark:vectors/ivector.$pool.ark"
done
step log/ivector-plda.plda.log est-plda ark:vectors/ivector.background.ark data/background.spk models/plda
step log/ivector-plda.score.log score-plda --spk2utt=data/models --trials=data/pairs models/plda \
  ark:vectors/ivector.sessions.ark ark:vectors/ivector.probes.ark raw/ivector-plda
finish ivector-plda asnorm
uses[ivector-plda]="mfcc ubm stats"
norm_variants ivector-plda no-norm
