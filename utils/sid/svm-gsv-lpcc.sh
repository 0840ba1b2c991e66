# shellcheck shell=bash disable=SC2154,SC2034
# SVM-GSV on LPCC of the flattened signal, with a UBM of its own. Its errors differ from those on MFCC.
need _svm
features lpcc-flat lpcc-flat
train_ubm lpcc-ubm "$num_gauss" lpcc-flat/background.scp lpcc-flat/background/JOB.scp "${jobs[background]}"
statistics lpcc-stats lpcc-ubm lpcc-flat
gsv_system svm-gsv-lpcc lpcc-ubm lpcc-stats
finish svm-gsv-lpcc ztnorm
uses[svm-gsv-lpcc]="lpcc-flat lpcc-ubm lpcc-stats copies lpcc-flat-copies lpcc-stats-copies"
norm_variants svm-gsv-lpcc no-norm
