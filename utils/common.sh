# shellcheck shell=bash
# What every recipe and experiment script shares. Source it first.

set -euo pipefail
export LC_ALL=C
unset CDPATH
utils=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=utils/options.sh
. "$utils/options.sh"

# A checkout runs its own tools, on its own environment if `make install` has made one.
if [[ -x $utils/../bin/lidtools ]]; then
  PATH=${utils%/*}/bin:${utils%/*}/.venv/bin:$PATH
fi
export PATH=$utils:$PATH

say() { echo "LOG (${0##*/}) $*" >&2; }

die() {
  echo "ERROR (${0##*/}) $*" >&2
  exit 1
}

cores() { nproc 2>/dev/null || getconf _NPROCESSORS_ONLN; }

# absolute PATH: print it as seen from anywhere. It need not exist.
absolute() { if [[ $1 == /* ]]; then echo "$1"; else echo "$PWD/$1"; fi; }

# update FILE: write standard input there, but leave alone a file that already holds it, so that no step is redone.
update() {
  mkdir -p "$(dirname "$1")"
  cat >"$1.draft"
  if cmp -s "$1.draft" "$1"; then rm "$1.draft"; else mv "$1.draft" "$1"; fi
}

# claim_work [INPUT...]: before writing in $work, make sure that what it holds under our names is an earlier run's, and
# that no input lies among that. $also is one more name.
# shellcheck disable=SC2154
claim_work() {
  local name input
  for name in audio copies data feats lpcc mfcc models raw report.html results.tsv scores settings stats tokens trials \
    ubm vectors ${also:+"$also"}; do
    [[ -e $work/$name ]] || continue
    [[ -f $work/.lidtools-work ]] || die "--work: $work/$name would be overwritten; choose a new folder"
    for input in "$@"; do
      [[ $(realpath -m -- "$input")/ != "$(realpath -- "$work/$name")"/* ]] ||
        die "--work: $work/$name is rewritten by each run; keep the input $input elsewhere"
    done
  done
  mkdir -p -- "$work"
  touch -- "$work/.lidtools-work"
}

# enter_work: move into $work, with a copy of the settings of $conf. From here on all paths are short and relative.
# shellcheck disable=SC2154  # These are options of the calling script.
enter_work() {
  local file index
  [[ $nj =~ ^[1-9][0-9]*$ ]] || die "--nj takes a positive number, not '$nj'"
  [[ -z $conf || -d $conf ]] || die "--conf: there is no folder $conf"
  for file in ${conf:+"$conf"/*.conf}; do
    [[ ! -f $file ]] || type -P "$(basename "$file" .conf)" >/dev/null || die "--conf: $file is named after no tool"
  done
  read -r -a launcher <<<"$cmd"
  for index in "${!launcher[@]}"; do
    file=${launcher[index]}
    if [[ $file == */* && -f $file ]]; then launcher[index]=$(absolute "$file"); fi
  done
  mkdir -p "$work"/{settings,data,log,plots,scores,trials}
  for file in "$work"/settings/*.conf; do
    [[ -n $conf && -f $conf/${file##*/} ]] || rm -f "$file"
  done
  for file in "${conf:-$work/settings}"/*.conf; do
    if [[ -f $file ]]; then update "$work/settings/${file##*/}" <"$file"; fi
  done
  cd "$work" || exit
}

# stage N TITLE: succeed if stage N lies between --stage and --stop-stage.
# shellcheck disable=SC2154
stage() {
  [[ $stage$stop_stage =~ ^[0-9]+$ ]] || die "--stage and --stop-stage take whole numbers"
  ((stage <= $1 && $1 <= stop_stage)) && say "Stage $1: $2"
}

# step [launcher options] [JOB=1:N] LOG COMMAND...: run a pipeline through the launcher, unless it is already done.
# Write operators as \| \> \&\&. A tool that has a file TOOL.conf in the --conf folder is given it.
step() {
  local word words=() file=''
  for word in "$@"; do
    words+=("$word")
    if [[ -f settings/$word.conf ]]; then
      file=settings/$word.conf
      words+=("--config=$file")
    elif [[ $word != --* ]]; then
      file=''
    elif [[ -n $file ]] && grep -qE -- "^[^#]*${word%%=*}([=[:space:]]|$)" <<<"$(tr _ - <"$file")"; then
      echo "WARNING (${0##*/}) ${word%%=*} of ${file##*/} has no effect on a step that sets $word itself" >&2
    fi
  done
  once.py "${launcher[@]}" -- "${words[@]}"
}

# parts PATTERN [N]: set the array `parts` to the pattern with JOB = 1 to N, by default $nj.
parts() {
  local job
  parts=()
  for ((job = 1; job <= ${2:-$nj}; job++)); do parts+=("${1//JOB/$job}"); done
}

# gather PATTERN FILE [N]: join the jobs' scp or score files into one, in an order that does not depend on N.
gather() {
  parts "$1" "${3:-$nj}"
  step "log/gather.${2//\//.}.log" sort "${parts[@]}" \> "$2"
}

# choose_systems FOLDER DEFAULT: set the array `chosen` from --systems. A system is a script FOLDER/NAME.sh.
# shellcheck disable=SC2154
choose_systems() {
  local name all=()
  system_folder=$1
  for name in "$1"/[a-z]*.sh; do all+=("$(basename "$name" .sh)"); done
  case $systems in
    default) IFS=, read -r -a chosen <<<"$2" ;;
    all) chosen=("${all[@]}") ;;
    *) IFS=, read -r -a chosen <<<"$systems" ;;
  esac
  for name in "${chosen[@]}"; do
    [[ " ${all[*]} " == *" $name "* ]] || die "--systems: there is no system '$name'; there are: ${all[*]}"
  done
}

# need NAME...: run each system's script, if this run has not yet. Names that start with _ are shared steps.
need() {
  local needed
  for needed in "$@"; do
    if [[ ${started:-} != *"/$needed/"* ]]; then
      started+="/$needed/"
      [[ $needed == _* ]] || say "System $needed"
      # shellcheck source=/dev/null
      . "$system_folder/$needed.sh"
    fi
  done
}

# train_ubm FOLDER GAUSSIANS SCP PART-PATTERN JOBS: grow FOLDER/final.dubm on a sample, then refine it on every frame.
train_ubm() {
  local round next
  mkdir -p "$1"
  step "log/$1.0.log" gmm-global-init-from-feats "--num-gauss=$2" --num-gauss-init=$((($2 + 1) / 2)) --num-iters=20 \
    "scp:$3" "$1/0.dubm"
  for round in 0 1 2 3; do
    next=$((round + 1)) && ((next < 4)) || next=final
    step "JOB=1:$5" "log/$1.acc.$round.JOB.log" \
      gmm-global-acc-stats --allow-empty "$1/$round.dubm" "scp:$4" "$1/$round.JOB.acc"
    parts "$1/$round.JOB.acc" "$5"
    step "log/$1.$next.log" gmm-global-sum-accs - "${parts[@]}" \| gmm-global-est "$1/$round.dubm" - "$1/$next.dubm"
  done
}

# invert: turn sorted `member group` lines, such as utt2spk, into `group member...` lines, such as spk2utt.
invert() {
  sort -s -k2,2 | awk '$2 "" != group {printf "%s%s", end, group = $2 ""; end = "\n"} {printf " %s", $1} END {printf end}'
}
