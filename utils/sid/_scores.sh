# shellcheck shell=bash disable=SC2154,SC2034
# From a system's scores on data/pairs to its rows of the table.

mkdir -p raw
sweeps=()
declare -A uses # For the figure of CPU time: the tables and systems whose steps a system needs, by their logs' names.

# log_of NAME-OR-FILE WORD: the log of a step. Its name starts with that of the row, so a variant costs its system nothing.
log_of() { echo "log/${1##*/}.$2.log"; }

# normalise METHOD RAW OUTPUT: METHOD is no-norm, znorm, tnorm, ztnorm, snorm, asnorm, atnorm or cnorm.
normalise() {
  local z=$2.z t=$2.t zt=$2.zt command
  # shellcheck disable=SC2016  # awk's own fields.
  step "$(log_of "$2" split)" awk -v "own=$2.own" -v "z=$z" -v "t=$t" -v "zt=$zt" \
    '{impostor = index($2, "cohort/") == 1; print >(index($1, "cohort/") == 1 ? impostor ? zt : t : impostor ? z : own)}' "$2"
  case $1 in
    no-norm) command=(copy-list) ;;
    znorm) command=(znorm "$z") ;;
    tnorm) command=(tnorm "--cohort-scores=$t") ;;
    snorm) command=(snorm "$z" "$t") ;;
    asnorm) command=(snorm --top-n=60 "$z" "$t") ;;
    ztnorm | atnorm) command=("$1" --utt2spk=data/cohort.spk "$z" "$t" "$zt") ;;
    cnorm) command=(cnorm mapped/utt2channel "$z") ;;
  esac
  step "$(log_of "$3" normalise)" "${command[@]}" "$2.own" "$3"
}

# publish NAME SCORES [CONDITION...]: write scores/NAME/CONDITION, by default for all conditions.
# A trial whose model or test has no speech gets a neutral score and a warning.
publish() {
  local name=$1 source=(cat "$2") && shift 2
  [[ ! -s data/test/call2side ]] || source=(best-side data/test/call2side "${source[1]}" -)
  mkdir -p "scores/$name"
  # shellcheck disable=SC2016
  step "$(log_of "$name" publish)" "${source[@]}" \| select-scores data/trials - - \| \
    awk -v "folder=scores/$name" -v "wanted= ${*:-${conditions[*]}} " 'NR == FNR {score[$1, $2] = $3; next}
      index(wanted, " " $1 " ") {print substr($2, index($2, "/") + 1), $3, score[$2, $3] >(folder "/" $1)}' \
    - data/condition_trials
}

# finish NAME METHOD [RAW [CONDITION...]]: normalise RAW, by default raw/NAME, and publish it as the row NAME.
finish() {
  normalise "$2" "${3:-raw/$1}" "raw/$1.final"
  publish "$1" "raw/$1.final" "${@:4}"
}

# norm_variants NAME METHOD...: with --variants, a row NAME-METHOD for each other way to normalise raw/NAME.
norm_variants() {
  local method
  $variants || return 0
  for method in "${@:2}"; do finish "$1-$method" "$method" "raw/$1"; done
}

# fuse NAME CONDITION ROW...: LLRs by logistic regression, cross-validated over disjoint speakers. It needs labels.
fuse() {
  local row inputs=()
  [[ -f trials/$2 ]] || return 0
  for row in "${@:3}"; do inputs+=("scores/$row/$2"); done
  mkdir -p "scores/$1"
  step "log/$1.$2.log" \
    fuse-scores --overwrite --method=logistic "--trials=trials/$2" "${speaker_flags[@]}" "${inputs[@]}" "scores/$1/$2"
}

# top_rank: the most directions that will be asked of NAP, so that one estimate serves every rank.
top_rank() { tr , '\n' <<<"$nap_rank,$ranks" | sort -n | tail -n 1; }

# ranked NAME RANK SUFFIX COMMAND...: `COMMAND... RANK OUTPUT` scores at any rank. Run it at this one into raw/NAME, keep
# it for the figure of EER against rank and, with --variants, publish rank 0 as the row NAME-SUFFIX.
ranked() {
  "${@:4}" "$2" "raw/$1"
  sweeps+=("$*")
  $variants || return 0
  "${@:4}" 0 "raw/$1-$3"
  finish "$1-$3" ztnorm
}

# report_systems: the table, plots and report of the chosen systems, with their variants NAME-*.
report_systems() {
  local name folder rows=()
  for name in "${chosen[@]}"; do
    if [[ -d scores/$name ]]; then rows+=("$name"); fi
  done
  ((${#rows[@]})) || die "none of the chosen systems has scores yet"
  for folder in scores/*; do
    name=${folder#scores/}
    [[ $variants == true && ! -f $system_folder/$name.sh ]] || continue
    # A variant belongs to the system with the longest name that starts its own.
    while [[ $name == *-* && ! -f $system_folder/$name.sh ]]; do name=${name%-*}; done
    if [[ " ${chosen[*]} " == *" $name "* ]]; then rows+=("${folder#scores/}"); fi
  done
  "$utils/results.sh" "${speaker_flags[@]}" "${rows[@]}"
}
