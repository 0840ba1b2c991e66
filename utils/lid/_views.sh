# shellcheck shell=bash disable=SC2154,SC2016  # awk's own fields.
# What `best` and `pretrained` share. A view is a folder with one front end's UBM, vectors and scores.

# view_ubm VIEW GAUSSIANS COMMAND...: train VIEW/ubm on the features that COMMAND writes. VIEW/aligner is its soft form.
view_ubm() {
  step "log/${1//\//.}.ubm.log" "${@:3}" \| gmm-global-init-from-feats "--num-gauss=$2" --num-iters=10 \
    "--num-frames=$((400 * $2 > 50000 ? 400 * $2 : 50000))" ark:- "$1/ubm" \&\& gmm-soften "$1/ubm" "$1/aligner"
}

# view_examples VIEW COMMAND...: the Fisher vectors of the features that COMMAND writes for each JOB of the training set.
view_examples() {
  step "JOB=1:${jobs[train]}" "log/${1//\//.}.examples.JOB.log" "${@:2}" \| \
    acc-stats --allow-empty "$1/aligner" ark:- ark:- \| \
    compute-fisher-vectors --allow-empty "$1/ubm" ark:- "ark,scp:$1/examples.JOB.ark,$1/examples.JOB.scp"
  gather "$1/examples.JOB.scp" "$1/examples.scp" "${jobs[train]}"
}

# view_tests VIEW COMMAND...: the statistics of the features that COMMAND writes for each JOB of the test set.
view_tests() {
  step "JOB=1:${jobs[test]}" "log/${1//\//.}.tests.JOB.log" "${@:2}" \| \
    acc-stats --allow-empty "$1/aligner" ark:- "ark,scp:$1/tests.JOB.ark,$1/tests.JOB.scp"
  gather "$1/tests.JOB.scp" "$1/tests.scp" "${jobs[test]}"
}

# view_scores VIEW MARK: leave VIEW/scores, on the tests, and VIEW/held-out, on the examples of held-out sessions.
# An example's key is its utterance's, with something added that the regular expression MARK matches.
view_scores() {
  local list
  for list in lang session; do
    awk -v "mark=$2" 'NR == FNR {of[$1] = $2; next} {key = $1; sub(mark, "", key); print $1, of[key]}' \
      "data/train/utt2$list" "$1/examples.scp" | update "$1/example2$list"
  done
  step "log/${1//\//.}.train.log" est-discriminant "--utt2session=$1/example2session" "--held-out-scores=$1/held-out" \
    "scp:$1/examples.scp" "$1/example2lang" "$1/discriminant"
  step "log/${1//\//.}.score.log" sum-stats data/test/seg2utt "scp:$1/tests.scp" ark:- \| \
    compute-fisher-vectors "$1/ubm" ark:- ark:- \| score-discriminant "$1/discriminant" ark:- "$1/scores"
}

# fuse_views NAME VIEW...: average the views as raw/NAME, and publish it calibrated on the held-out sessions.
fuse_views() {
  local name=$1 && shift
  step "log/$name.fuse.log" fuse-scores --overwrite "${@/%//scores}" "raw/$name" \&\& \
    fuse-scores --overwrite "${@/%//held-out}" "raw/$name.held-out"
  step "log/$name.calibrate.log" \
    awk 'NR == FNR {lang[$1] = $2; next} {print $1, $2, ($1 "" == lang[$2] ? "target" : "nontarget")}' \
    "$1/example2lang" "raw/$name.held-out" \| est-fusion --method=multiclass - "raw/$name.held-out" "models/$name" \&\& \
    apply-fusion "models/$name" "raw/$name" "raw/$name.llr"
  publish "$name" "raw/$name.llr"
}
