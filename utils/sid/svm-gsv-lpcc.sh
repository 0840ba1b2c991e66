# shellcheck shell=bash disable=SC2154,SC2034
# SVM-GSV on LPCC, with a UBM of its own. Its errors differ from those on MFCC, so it adds most to the fusion.
need _svm _lpcc
train_ubm lpcc-ubm "$num_gauss" lpcc/background.scp lpcc/background/JOB.scp "${jobs[background]}"
statistics lpcc-stats lpcc-ubm lpcc
gsv_system svm-gsv-lpcc lpcc-ubm lpcc-stats
finish svm-gsv-lpcc ztnorm
uses[svm-gsv-lpcc]="lpcc lpcc-ubm lpcc-stats"
norm_variants svm-gsv-lpcc no-norm
