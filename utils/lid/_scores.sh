# shellcheck shell=bash disable=SC2154
# From a system's scores on all of data/test/seg2utt to its rows of the table.

mkdir -p models raw

# publish NAME SCORES: write scores/NAME/CONDITION. A test that has no speech gets a neutral score and a warning.
publish() {
  local condition
  mkdir -p "scores/$1"
  for condition in "${conditions[@]}"; do
    # shellcheck disable=SC2016  # awk's own fields.
    step "log/scores.$1.$condition.log" \
      awk -v "prefix=$condition/" 'index($2, prefix) == 1 {print $1, substr($2, length(prefix) + 1), $3}' "$2" \| \
      select-scores "trials/$condition" - "scores/$1/$condition"
  done
}

# finish NAME: publish raw/NAME as NAME-no-tnorm, with T-norm as NAME, and on request as NAME-calibrated.
finish() {
  local condition
  step "log/tnorm.$1.log" tnorm "raw/$1" "raw/$1.tnorm"
  publish "$1-no-tnorm" "raw/$1"
  publish "$1" "raw/$1.tnorm"
  $calibrate || return 0
  mkdir -p "scores/$1-calibrated"
  for condition in "${conditions[@]}"; do
    step "log/scores.$1-calibrated.$condition.log" fuse-scores --overwrite --method=multiclass \
      "--trials=trials/$condition" "--utt2spk=data/test/$condition.seg2spk" \
      "scores/$1/$condition" "scores/$1-calibrated/$condition"
  done
}

# report_systems: the table, plots and report of the chosen systems, with their variants NAME-*.
report_systems() {
  local name folder condition rows=() curves
  for name in "${chosen[@]}"; do
    for folder in "scores/$name" "scores/$name"-*; do
      if [[ -d $folder && ($calibrate == true || $folder != *-calibrated) ]]; then rows+=("${folder#scores/}"); fi
    done
  done
  ((${#rows[@]})) || die "none of the chosen systems has scores yet"
  # The paper's DET figures: one curve a system. The report's own show the variants too.
  for condition in "${conditions[@]}"; do
    curves=()
    for name in "${chosen[@]}"; do
      if [[ -f scores/$name/$condition ]]; then curves+=("$name=scores/$name/$condition"); fi
    done
    step "log/det.$condition.log" plot-det --closed-set "--title=$condition" "--trials=trials/$condition" \
      "${curves[@]}" "plots/systems_$condition.png"
  done
  "$utils/results.sh" --languages --utt2spk=data/test/seg2spk "${rows[@]}"
}

# top_rank: the most directions that will be asked of a subspace, so that one estimate serves every rank.
top_rank() { tr , '\n' <<<"$rank,$ranks" | sort -n | tail -n 1; }
