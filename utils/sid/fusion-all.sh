# shellcheck shell=bash disable=SC2154,SC2034
# The systems of fusion-spectral, MLLR by phone class and the four word systems, fused into log-likelihood ratios.
high_level=(svm-mllr-phone svm-word bt-word ngram-word svm-word-dur)
need fusion-spectral "${high_level[@]}"
for condition in "${word_conditions[@]}"; do fuse fusion-all "$condition" "${spectral[@]}" "${high_level[@]}"; done
for name in fusion-spectral "${high_level[@]}"; do uses[fusion-all]+=" $name ${uses[$name]}"; done
