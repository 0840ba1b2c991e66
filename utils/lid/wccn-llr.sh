# shellcheck shell=bash disable=SC2154
# The paper's WCCN-LLR (eq. 19): the baseline's score, with the directions of session variability played down.
need _means
step log/wccn-llr.train.log \
  est-wccn-subspace "--rank=$(top_rank)" ubm/final.dubm ark:stats/sessions.ark data/train/session2lang models/wccn-llr

# score_wccn_llr RANK OUTPUT
score_wccn_llr() {
  step "log/${2//\//.}.log" \
    score-wccn-llr "--rank=$1" ubm/final.dubm models/wccn-llr ark:models/means.ark ark:stats/segments.ark "$2"
}
score_wccn_llr "$rank" raw/wccn-llr
finish wccn-llr
