#!/usr/bin/env bash
# The two-wire condition: the 45 s models and the tests again, as summed calls with background readers for partners.
# Run it after ../run.sh, on the same work folder. Any other option goes to utils/run_sid.sh: see its --help.
#
# It leaves WORK/two_wire/results.tsv, with these conditions:
#   trials_unsummed   the readers' speech alone, cut as in the calls
#   trials_summed     the calls as they are
#   trials_diarized   the better side of each test; both sides of the enrolment calls
#   trials_purified   the better side of each test; the side that the enrolment calls have in common
#
# e.g.: egs/librispeech/local/two_wire.sh --work exp/librispeech
here=$(dirname "$0")/..
# shellcheck source=egs/librispeech/path.sh
. "$here/path.sh"
# shellcheck source=egs/librispeech/cmd.sh
. "$here/cmd.sh"

work=$here/work  # The work folder of run.sh.
enrolment=45s  # The models and trials to use: enroll_NAME.spk2utt and trials_NAME.
systems=gmm-lfa,svm-gsv  # Comma-separated names.
nj=$(cores)  # Jobs side by side.
cmd=$train_cmd  # Job launcher.
parse_options --forward "$@"

work=$(absolute "$work")
corpus=$work/corpus calls=$work/two_wire/calls sides=$work/two_wire/sides
[[ -f $corpus/trials/trials_$enrolment ]] || die "there is no $corpus/trials/trials_$enrolment; run run.sh first"

# simulate SET GROUPS CALLS HALF: enrolment and tests draw on different halves of the background readers of each
# gender, so that no trial has one partner on both ends.
simulate() {
  local out=$calls/$1
  awk -v "half=$4" 'NR == FNR {gender[$1] = $2; next} seen[gender[$2]]++ % 2 == half' \
    "$corpus/background/utt2gender" "$corpus/background/spk2utt" | update "$out/partners"
  (cd "$out" && once.py run.py -- simulate.log simulate-calls "--num-calls=$3" "$corpus/eval" "$corpus/eval/$2" \
    "$corpus/background" partners ark,scp:calls.ark,calls.scp ark,scp:clean.ark,clean.scp group2call truth.rttm)
  cut -d' ' -f1 "$out/calls.scp" | update "$out/summed"
  # Each call stands three times: to be diarized, to stay summed, and without its partner.
  folder=$out/ awk '{print (FILENAME ~ /clean.scp$/ ? "unsummed-" : "summed-") $1, ENVIRON["folder"] $2}
    FILENAME ~ /calls.scp$/ {print $1, ENVIRON["folder"] $2}' "$out/calls.scp" "$out/clean.scp" | sort | update "$out/wav.scp"
}
simulate enroll "enroll_$enrolment.spk2utt" 3 0
simulate test seg2utt 1 1

copy-list -- "$corpus/eval/seg2utt" - |
  awk 'NR == FNR {reader[$1] = $2; next} {print $1, reader[$2]; print "summed-" $1, reader[$2]; print "unsummed-" $1, reader[$2]}' \
    "$corpus/eval/utt2spk" - | sort | update "$calls/test/utt2spk"
update "$calls/enroll/enroll_purified.spk2utt" <"$calls/enroll/group2call"
for kind in unsummed summed; do
  sed "s/ / $kind-/g" "$calls/enroll/group2call" | update "$calls/enroll/enroll_$kind.spk2utt"
done
for kind in unsummed summed diarized purified; do
  copy-list -- "$corpus/trials/trials_$enrolment" - | sed "s/ / $([[ $kind != *summed ]] || echo "$kind-")/" |
    update "$calls/trials/trials_$kind"
done

two_wire.sh --background "$corpus/background" --enroll "$calls/enroll" --test "$calls/test" --work "$sides" \
  --nj "$nj" --cmd "$cmd"
awk 'NR == FNR {call = $1; $1 = ""; sides[call] = $0; next} {line = $1; for (n = 2; n <= NF; n++) line = line sides[$n]; print line}' \
  "$sides/enroll/call2side" "$calls/enroll/group2call" >"$sides/enroll/enroll_diarized.spk2utt"

run_sid.sh --background "$corpus/background" --cohort "$corpus/cohort" --enroll "$sides/enroll" --test "$sides/test" \
  --trials "$calls/trials" --work "$work/two_wire" --systems "$systems" --variants false --ranks '' --nj "$nj" \
  --cmd "$cmd" "${forwarded[@]}" --tokens '' # A recogniser's ready output is of other audio than these calls.
