#!/usr/bin/env bash
# Split the summed calls of an enrolment and a test directory into their sides, ready for run_sid.sh.
#
# A directory's file `summed` lists its summed calls, one a line; without that file, every utterance is one. The others
# pass through. In WORK/enroll, utt2spk's models and those of each enroll_NAME.spk2utt keep only the speaker who is in
# all of their calls. In WORK/test, call2side makes run_sid.sh keep the better side's score.
#
# e.g.: two_wire.sh --background data/train --enroll data/enroll --test data/test --work exp/sides
# shellcheck source=utils/common.sh
. "$(dirname "$0")/common.sh"

background=  # Data directory of other speakers, for the small UBM on which sides are compared.
enroll=  # Data directory of the enrolment calls, with utt2spk or enroll_NAME.spk2utt lists.
test=  # Data directory of the test calls.
work=  # Folder for all that is made. A second run redoes only what has changed.
num_gauss=128  # Gaussians of that UBM.
ubm_recordings=300  # It is trained on about this many of the background's recordings.
conf=  # Folder of TOOL.conf files, each given to every call of its tool.
nj=$(cores)  # Jobs side by side.
cmd=run.py  # Job launcher: run.py, slurm.py or a site's queue.pl, with its options.
parse_options "$@"
require background enroll test work
[[ $num_gauss,$ubm_recordings =~ ^[1-9][0-9]*,[1-9][0-9]*$ ]] || usage_error "--num-gauss and --ubm-recordings take positive numbers"
also=calls claim_work "$background" "$enroll" "$test" ${conf:+"$conf"}
for set in enroll test; do
  [[ ! $work/$set -ef $enroll && ! $work/$set -ef $test ]] || die "--work: $work/$set is an input; choose another folder"
  [[ ! -f $work/$set/wav.scp || -f $work/$set/call2side ]] || die "--work: $work/$set holds other data; choose another folder"
  # A single part is a clean copy whose paths hold anywhere.
  split-data --num-jobs=1 -- "${!set}" "$work/data/$set" >/dev/null
  printf -v "$set" %s "$(absolute "${!set}")"
done
[[ ! -f $test/seg2utt ]] || die "--test: each call is a test of its own, so $test/seg2utt cannot be honoured"
recordings=$(copy-list -- "$background/wav.scp" - | wc -l)
split-data --num-jobs=$(((recordings + ubm_recordings - 1) / ubm_recordings)) -- "$background" "$work/data/background" >/dev/null
enter_work

# among LIST [FILE]: print the lines whose key starts a line of LIST.
among() { awk 'FILENAME == ARGV[1] {listed[$1]; next} $1 in listed' "$1" "${2:--}"; }

# subset DIRECTORY WAV.SCP: make a data directory of the segments on standard input, and split it into $jobs parts.
subset() {
  sort | update "$1/segments"
  among <(cut -d' ' -f2 "$1/segments") "$2" | sort | update "$1/wav.scp"
  jobs=0
  [[ ! -s $1/segments ]] || jobs=$(split-data --num-jobs="$nj" "$1" "$1/split")
}

# split_calls SET: write the directory SET, in which each call that has speech is replaced by its sides.
split_calls() {
  local set=$1 data=data/$1/1 calls=calls/$1 part=calls/$1/split/JOB list unknown
  if [[ -f $data/segments ]]; then cat "$data/segments"; else awk '{print $1, $1, 0, -1}' "$data/wav.scp"; fi |
    update "$calls/all"
  if [[ -f ${!set}/summed ]]; then copy-list -- "${!set}/summed" -; else cat "$calls/all"; fi | sort | update "$calls/summed"
  unknown=$(join -v1 "$calls/summed" "$calls/all" | sed -n 1p)
  [[ -z $unknown ]] || die "${!set}/summed lists $unknown, which is no utterance of that directory"

  subset "$calls" "$data/wav.scp" < <(among "$calls/summed" "$calls/all")
  if ((jobs)); then
    step "JOB=1:$jobs" "log/diarize.$set.JOB.log" diarize --allow-empty "$part" "$part.rttm"
    step "JOB=1:$jobs" "log/sides.$set.JOB.log" \
      extract-sides --allow-empty "$part" "$part.rttm" "ark,scp:$part.ark,$part.scp" "$part.call2side"
  fi
  for list in rttm scp call2side; do
    parts "$part.$list" "$jobs"
    cat /dev/null "${parts[@]}" | sort -s -k1,1 | update "$calls/sides.$list"
  done

  update "$set/call2side" <"$calls/sides.call2side"
  awk '{print $1, ENVIRON["PWD"] "/" $2}' "$calls/sides.scp" | cat - "$data/wav.scp" | update "$calls/audio"
  subset "$set" "$calls/audio" < <(join -v1 "$calls/all" "$set/call2side" && awk '{print $1, $1, 0, -1}' "$calls/sides.scp")
  for list in utt2spk utt2session utt2gender; do
    if [[ -f $data/$list ]]; then
      awk 'FILENAME == ARGV[1] {sides[$1] = $0; next} !($1 in sides) {print; next}
           {for (n = split(sides[$1], side); n > 1; n--) print side[n], $2}' "$set/call2side" "$data/$list" |
        sort | update "$set/$list"
    else
      rm -f "$set/$list"
    fi
  done
}

say "Diarization"
split_calls enroll
split_calls test

say "Purification"
rm -f enroll/*.spk2utt
lists=()
for list in "$enroll"/enroll_*.spk2utt; do
  [[ -f $list ]] || continue
  lists+=("models/${list##*/}")
  copy-list -- "$list" - | update "${lists[-1]}"
done
if ((${#lists[@]} == 0)); then
  [[ -f data/enroll/1/spk2utt ]] || die "--enroll: $enroll has neither utt2spk nor enroll_NAME.spk2utt"
  lists=(models/enroll.spk2utt)
  update "${lists[0]}" <data/enroll/1/spk2utt
fi

# Only the models that have a summed call need vectors: for its sides, and for their other utterances.
subset compared enroll/wav.scp < <(
  awk 'FILENAME == ARGV[1] {summed[$1]; for (n = 2; n <= NF; n++) print $n; next}
       {for (n = 2; n <= NF && !($n in summed); n++); if (n <= NF) for (n = 2; n <= NF; n++) print $n}' \
    enroll/call2side "${lists[@]}" | among - enroll/segments
)
if ((jobs)); then
  step log/ubm.log extract-feats --front-end=sid data/background/1 ark:- \| \
    gmm-global-init-from-feats "--num-gauss=$num_gauss" --num-iters=10 ark:- ubm
  step "JOB=1:$jobs" log/gsv.JOB.log extract-feats --allow-empty --front-end=sid compared/split/JOB ark:- \| \
    acc-stats --allow-empty ubm ark:- ark:- \| compute-gsv --allow-empty ubm ark:- ark,scp:compared/JOB.ark,compared/JOB.scp
  gather compared/JOB.scp compared/gsv.scp "$jobs"
fi
for list in "${lists[@]}"; do
  if ((jobs)); then
    step "log/${list##*/}.log" purify-speakers scp:compared/gsv.scp enroll/call2side "$list" "$list.pure"
    list=$list.pure
  fi
  cat "$list" >"enroll/$(basename "$list" .pure)"
done
say "Wrote the data directories enroll and test in $PWD"
