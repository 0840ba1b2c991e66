#!/usr/bin/env bash
# Judge an experiment's systems. Run it in the work folder, which holds scores/SYSTEM/CONDITION and trials/CONDITION.
# It writes results.tsv, plots/det_CONDITION.png and report.html, and prints the EERs.
#
# Usage: results.sh [--name=value...] [SYSTEM...]
# The flags are make-report's, such as --languages and --utt2spk=FILE. The default is every system in scores/.
set -euo pipefail
# shellcheck source=utils/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

flags=() folders=()
for word in "$@"; do
  case $word in
    -h | --help) exec sed -n '2,6s/^# \{0,1\}//p' "$0" ;;
    --*) flags+=("$word") ;;
    *) folders+=("scores/$word") ;;
  esac
done
[[ -d scores && -d trials ]] || die "expected the folders scores and trials in $PWD"
((${#folders[@]})) || folders=(scores/*/)

make-report --trials=trials --table=results.tsv --plots=plots --summary=- "${flags[@]}" "${folders[@]}" report.html
say "Wrote results.tsv, report.html and plots in $PWD"
