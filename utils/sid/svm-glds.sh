# shellcheck shell=bash disable=SC2154,SC2034
# The slides' SVM-GLDS: SVMs on cubic expansions of MFCC and of LPCC, each with its own NAP, and their scores averaged.
need _svm
features lpcc lpcc
for table in mfcc lpcc; do
  name=svm-glds-$table
  step "log/$name.norm.log" \
    compute-glds --squared "scp:$table/background.scp" ark:- \| est-vector-norm --method=glds ark:- "models/$name.norm"
  for pool in "${spectral_pools[@]}"; do
    step "log/$name.$pool.log" pool-feats "data/$pool.pool" "scp:$table/$pool.scp" ark:- \| compute-glds ark:- ark:- \| \
      apply-vector-norm "models/$name.norm" ark:- "ark:vectors/$name.$pool.ark"
  done
  svm_system "$name" varied
  if $variants; then finish "$name" ztnorm; fi
done
step log/svm-glds.fuse.log fuse-scores --overwrite raw/svm-glds-mfcc raw/svm-glds-lpcc raw/svm-glds
finish svm-glds ztnorm
uses[svm-glds]="mfcc lpcc svm-glds-mfcc svm-glds-lpcc copies mfcc-copies lpcc-copies"
norm_variants svm-glds no-norm
