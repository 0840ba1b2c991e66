# shellcheck shell=bash disable=SC2154,SC2034
# The slides' GMM-ATNORM: GMM-UBM on mapped features, with adaptive T-norm. gmm-ubm-atnorm is the same without mapping.
need _gmm _mapped
mkdir -p mapped-stats
step log/gmm-atnorm.stats.log \
  acc-stats --spk2utt=data/sessions.pool ubm/final.dubm scp:mapped/sessions.scp ark:mapped-stats/sessions.ark
score_gmms gmm-atnorm mapped-stats mapped
finish gmm-atnorm atnorm
uses[gmm-atnorm]="mfcc ubm mapped"
norm_variants gmm-atnorm no-norm
