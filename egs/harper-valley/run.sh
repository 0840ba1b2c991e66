#!/usr/bin/env bash
# Diarize real two-person telephone calls with their channels summed, and score the result with NIST's md-eval.
#
# e.g.: egs/harper-valley/run.sh --corpora ~/corpora --work exp/harper-valley
here=$(dirname "$0")
# shellcheck source=egs/harper-valley/path.sh
. "$here/path.sh"
# shellcheck source=egs/harper-valley/cmd.sh
. "$here/cmd.sh"

corpora=  # The folder that holds harper-valley/, with CALL.flac (or other audio) and CALL.rttm for each call.
work=$here/work  # Folder for all that is made.
collar=0.25  # Seconds on each side of a reference boundary that are not scored.
conf=  # A folder with a diarize.conf of other settings.
nj=1  # Parallel jobs.
cmd=$train_cmd  # The job launcher.
stage=1  # First stage to run.
stop_stage=3  # Last stage to run.
parse_options "$@"
require corpora

calls=$(absolute "$corpora")/harper-valley
[[ -d $calls ]] || die "there is no folder $calls"
[[ $collar =~ ^[0-9]*\.?[0-9]+$ ]] || die "--collar takes seconds, not '$collar'"
if command -v md-eval.pl >/dev/null; then
  md_eval=(md-eval.pl)
elif command -v sctk >/dev/null; then
  md_eval=(sctk md-eval)
else
  die "scoring needs NIST's md-eval: install SCTK (the package sctk on Debian and Ubuntu)"
fi
claim_work "$calls"
enter_work

if stage 1 "data"; then
  step log/data.log make-data-dir --columns= "$calls" data/calls
  while read -r call _; do
    [[ -f $calls/$call.rttm ]] || die "there is no reference $calls/$call.rttm"
    # md-eval would not see a first turn behind a byte order mark, or one run into the previous file's last.
    awk '{ sub(/^\357\273\277/, ""); print }' "$calls/$call.rttm"
  done <data/calls/wav.scp | update reference.rttm
  # Without this map md-eval would overlook false alarms before the first turn and after the last.
  awk '{ print $1, 1, 0, 1000000 }' data/calls/wav.scp | update whole_calls.uem
fi

if stage 2 "diarization"; then
  jobs=$(split-data --num-jobs="$nj" data/calls data/calls/split)
  step "JOB=1:$jobs" log/diarize.JOB.log diarize data/calls/split/JOB data/calls/split/JOB.rttm
  gather data/calls/split/JOB.rttm hypothesis.rttm "$jobs"
fi

if stage 3 "scoring"; then
  step log/md-eval.log "${md_eval[@]}" -af -c "$collar" -u whole_calls.uem -r reference.rttm -s hypothesis.rttm \
    \> md-eval.txt
  awk -v OFS='\t' '
    function seconds() { sub(/.*= */, ""); return $1 }
    function percent(time) { return sprintf("%.1f", scored ? 100 * time / scored : 0) }
    BEGIN { print "call", "scored_s", "missed", "false_alarm", "confusion", "der" }
    /Performance analysis for/ { call = $(NF - 1); sub(/^f=/, "", call) }
    /SCORED SPEAKER TIME/ { scored = seconds() }
    /MISSED SPEAKER TIME/ { missed = seconds() }
    /FALARM SPEAKER TIME/ { false_alarm = seconds() }
    /SPEAKER ERROR TIME/ {
      confusion = seconds()
      print call, scored, percent(missed), percent(false_alarm), percent(confusion), percent(missed + false_alarm + confusion)
    }' md-eval.txt | update results.tsv
  cat results.tsv
fi
