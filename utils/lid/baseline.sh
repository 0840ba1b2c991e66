# shellcheck shell=bash
# GMM-UBM with no compensation, scored by the paper's eq. 6.
need _means
step log/baseline.log score-llr ubm/final.dubm ark:models/means.ark ark:stats/segments.ark raw/baseline
finish baseline
