# shellcheck shell=bash disable=SC2154,SC2034
# The slides' five spectral systems and SVM-GSV on LPCC, fused into calibrated log-likelihood ratios.
spectral=(gmm-atnorm gmm-lfa svm-gsv svm-gsv-lpcc svm-glds svm-mllr)
need "${spectral[@]}"
for condition in "${conditions[@]}"; do fuse fusion-spectral "$condition" "${spectral[@]}"; done
for name in "${spectral[@]}"; do uses[fusion-spectral]+=" $name ${uses[$name]}"; done

$variants || return 0
# Without score normalisation, for its effect on the threshold; and by equal weights, which need no labels.
for condition in "${conditions[@]}"; do fuse fusion-spectral-no-norm "$condition" "${spectral[@]/%/-no-norm}"; done
finals=("${spectral[@]/#/raw/}")
step log/fusion-spectral-equal.log fuse-scores --overwrite "${finals[@]/%/.final}" raw/fusion-spectral-equal
publish fusion-spectral-equal raw/fusion-spectral-equal
