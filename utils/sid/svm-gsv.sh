# shellcheck shell=bash disable=SC2154,SC2034
# The slides' SVM-GSV: SVMs on GMM supervectors, with the linear KL kernel and NAP.
need _svm
gsv_system svm-gsv ubm stats
finish svm-gsv ztnorm
uses[svm-gsv]="mfcc ubm stats copies mfcc-copies stats-copies"

norm_variants svm-gsv no-norm tnorm
if $variants; then
  score_svms svm-gsv "$nap_rank" raw/svm-gsv-l2 --l2-ubm=ubm/final.dubm
  finish svm-gsv-l2 ztnorm
fi
