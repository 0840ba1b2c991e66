# shellcheck shell=bash disable=SC2154,SC2034
# The slides' GMM-LFA: Vogt's session factors, taken out of each enrolment session and each test, with ZT-norm.

# score_gmm_lfa RANK OUTPUT
score_gmm_lfa() {
  local model=models/${2##*/}
  step "$(log_of "$2" train)" est-lfa "--rank=$1" ubm/final.dubm ark:stats/varied.ark data/varied.spk "$model"
  step "$(log_of "$2" score)" lfa-adapt --spk2utt=data/models ubm/final.dubm "$model" ark:stats/sessions.ark ark:- \| \
    score-lfa --trials=data/pairs ubm/final.dubm "$model" ark:- ark:stats/probes.ark "$2"
}

ranked gmm-lfa "$lfa_rank" no-lfa score_gmm_lfa
finish gmm-lfa ztnorm
uses[gmm-lfa]="mfcc ubm stats copies mfcc-copies stats-copies"
norm_variants gmm-lfa no-norm
