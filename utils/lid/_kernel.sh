# shellcheck shell=bash disable=SC2154
# What the two kernel systems share: a supervector (eq. 1) for each training session and each test.
mkdir -p vectors
for set in sessions segments; do
  step "log/gsv.$set.log" compute-gsv ubm/final.dubm "ark:stats/$set.ark" "ark:vectors/$set.ark"
done

# train_kernel nap|wccn
train_kernel() {
  step "log/$1-kernel.train.log" "est-$1" "--rank=$(top_rank)" ark:vectors/sessions.ark data/train/session2lang "models/$1"
}

# score_kernel nap|wccn RANK OUTPUT
score_kernel() {
  step "log/${3//\//.}.log" "apply-$1" "--rank=$2" "models/$1" ark:vectors/segments.ark ark:- \| \
    score-kernel --utt2class=data/train/session2lang \
    "ark:apply-$1 --rank=$2 models/$1 ark:vectors/sessions.ark ark:- |" ark:- "$3"
}
