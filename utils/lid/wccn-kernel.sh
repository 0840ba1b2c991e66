# shellcheck shell=bash disable=SC2154
# The paper's WCCN-Kernel: inner products of supervectors, whitened by the within-class covariance.
need _kernel
train_kernel wccn
score_wccn_kernel() { score_kernel wccn "$@"; }
score_wccn_kernel "$rank" raw/wccn-kernel
finish wccn-kernel
