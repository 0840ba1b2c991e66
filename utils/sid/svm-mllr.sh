# shellcheck shell=bash disable=SC2154,SC2034
# The slides' SVM-MLLR without a recogniser: a transform for each cluster of the UBM's Gaussians, rank-normalised, with NAP.
need _svm
for pool in "${pools[@]}"; do
  step "log/svm-mllr.$pool.log" compute-mllr ubm/final.dubm "ark:stats/$pool.ark" "ark:vectors/mllr.$pool.ark"
done
step log/svm-mllr.norm.log est-vector-norm --method=rank ark:vectors/mllr.background.ark models/svm-mllr.norm
for pool in "${pools[@]}"; do
  step "log/svm-mllr.rank.$pool.log" \
    apply-vector-norm models/svm-mllr.norm "ark:vectors/mllr.$pool.ark" "ark:vectors/svm-mllr.$pool.ark"
done
svm_system svm-mllr background
finish svm-mllr ztnorm
uses[svm-mllr]="mfcc ubm stats"
norm_variants svm-mllr no-norm
