# shellcheck shell=bash disable=SC2154
# score_gmms SYSTEM STATISTICS FEATURES: adapt each model's means to all its sessions, and score frames on the top Gaussians.
score_gmms() {
  step "log/$1.enroll.log" \
    sum-stats data/models "ark:$2/sessions.ark" ark:- \| gmm-map-adapt ubm/final.dubm ark:- "ark:models/$1.ark"
  step "log/$1.score.log" pool-feats data/probes.pool "scp:$3/probes.scp" ark:- \| \
    gmm-score-llr --trials=data/pairs ubm/final.dubm "ark:models/$1.ark" ark:- "raw/$1"
}
