# shellcheck shell=bash disable=SC2154
# The paper's NAP-Kernel: inner products of supervectors, with the nuisance directions projected out.
need _kernel
train_kernel nap
score_nap_kernel() { score_kernel nap "$@"; }
score_nap_kernel "$rank" raw/nap-kernel
finish nap-kernel
