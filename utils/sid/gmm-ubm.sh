# shellcheck shell=bash disable=SC2154,SC2034
# GMM-UBM with no compensation, and ZT-norm. Its variants show what each normalisation does.
need _gmm
score_gmms gmm-ubm stats mfcc
finish gmm-ubm ztnorm
uses[gmm-ubm]="mfcc ubm stats"

if $variants; then need _mapped; fi
norm_variants gmm-ubm no-norm znorm tnorm snorm asnorm atnorm cnorm
