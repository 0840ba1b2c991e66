# shellcheck shell=bash disable=SC2154
# What the SVM systems share. The vectors of NAME lie in vectors/NAME.POOL.ark.

# train_nap NAME POOL
train_nap() {
  step "log/$1.nap.log" est-nap "--rank=$(top_rank)" "ark:vectors/$1.$2.ark" "data/$2.spk" "models/$1.nap"
}

# score_svms NAME RANK OUTPUT [EST-SVM FLAG...]: project all vectors, train each model against the background, and score.
score_svms() {
  local project="apply-nap --rank=$2 models/$1.nap ark:vectors/$1"
  step "$(log_of "$3" score)" \
    est-svm --spk2utt=data/models "${@:4}" "ark:$project.background.ark ark:- |" "ark:$project.sessions.ark ark:- |" - \| \
    score-svm --trials=data/pairs - "ark:$project.probes.ark ark:- |" "$3"
}

# svm_system NAME POOL: leave raw/NAME, with NAP from that pool.
svm_system() {
  train_nap "$1" "$2"
  ranked "$1" "$nap_rank" no-nap score_svms "$1"
}

# gsv_system NAME UBM STATISTICS: the same, from statistics.
gsv_system() {
  local pool
  for pool in "${spectral_pools[@]}"; do
    step "log/$1.$pool.log" compute-gsv --relevance=4 "$2/final.dubm" "ark:$3/$pool.ark" "ark:vectors/$1.$pool.ark"
  done
  svm_system "$1" varied
}
