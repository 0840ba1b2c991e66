# shellcheck shell=bash disable=SC2154,SC2034
# Split the data directories, move into the work folder, and write the lists that every system reads.
#
# A system works on pools of utterances, and scores all conditions and the cohort in one go:
#
#   data/background.pool   `segment utterance...`: the training examples; data/background.spk gives their speakers
#   data/sessions.pool     the enrolment sessions; data/models lists those of each model, LIST/NAME or cohort/NAME
#   data/probes.pool       the tests, and the cohort's utterances as impostors, cohort/NAME
#   data/varied.pool       the background and its copies through other channels, for NAP and LFA; and data/varied.spk
#   data/pairs             the `model probe` pairs to score
#
#   data/SET/split/JOB     the parts of each of ${sets[@]}; ${jobs[SET]} counts them
#   data/SET/utt2spk       and data/test/seg2spk
#   data/trials            the trials of all conditions, with models as LIST/NAME
#   data/lists/CONDITION   for each of ${conditions[@]}, whose enrolment list is ${list_of[CONDITION]}
#   trials/CONDITION       for those that have labels, ${labelled[@]}

declare -A jobs list_of
sets=(background cohort enroll test) conditions=() labelled=() test_set=test
[[ ! $test -ef $enroll ]] || sets=(background cohort enroll) test_set=enroll
[[ -f $background/utt2spk ]] || die "--background: there is no $background/utt2spk"
[[ -e $trials ]] || die "--trials: there is no $trials"
claim_work "$background" "$cohort" "$enroll" "$test" "$trials" ${conf:+"$conf"} ${tokens:+"$tokens"}
for set in "${sets[@]}"; do
  [[ ! -e $work/data/$set/wav.scp ]] || die "--work: $work/data/$set would be overwritten; choose a new folder"
  jobs[$set]=$(split-data --num-jobs="$nj" -- "${!set}" "$work/data/$set/split")
done
for set in background cohort enroll test trials; do printf -v "$set" %s "$(absolute "${!set}")"; done
enter_work

# list_or FILE DEFAULT: print a user's list in its clean form or, if there is none, the file DEFAULT.
list_or() { if [[ -f $1 ]]; then copy-list -- "$1" -; else cat "$2"; fi; }
# prefixed TEXT: put TEXT in front of each line.
prefixed() { prefix=$1 awk '{print ENVIRON["prefix"] $0}'; }

for set in background cohort enroll test; do
  mkdir -p "data/$set"
  if [[ -f ${!set}/segments ]]; then list=segments; else list=wav.scp; fi
  copy-list -- "${!set}/$list" - | awk '{print $1, $1}' | sort | update "data/$set/utt2utt"
  list_or "${!set}/utt2spk" "data/$set/utt2utt" | sort | update "data/$set/utt2spk"
done

# label_segments POOL LABELS: give each segment the label of its first utterance that has one.
label_segments() {
  awk 'NR == FNR {label[$1] = $2; next} {for (n = 2; n <= NF; n++) if ($n in label) {print $1, label[$n]; next}}' "$2" "$1"
}

list_or "$background/seg2utt" data/background/utt2utt | update data/background.pool
label_segments data/background.pool data/background/utt2spk | update data/background.spk
list_or "$test/seg2utt" data/test/utt2utt | update data/test/seg2utt
list_or "$test/call2side" /dev/null | update data/test/call2side
label_segments <(cat data/test/{seg2utt,call2side}) data/test/utt2spk | update data/test/seg2spk
awk '{print "cohort/" $1, "cohort/" $1}' data/cohort/utt2utt | update data/cohort.pool
prefixed cohort/ <data/cohort/utt2spk | update data/cohort.spk
cat data/cohort.pool data/test/seg2utt | update data/probes.pool

lists=("$trials")
[[ ! -d $trials ]] || lists=("$trials"/*)
for list in "${lists[@]}"; do
  condition=${list##*/}
  [[ -r $list && ! -d $list && $condition != *[[:space:]]* ]] || die "--trials: $list is no list, or its name holds a space"
  conditions+=("$condition")
  copy-list -- "$list" - | update "data/lists/$condition"
  case $(awk '!seen[NF]++ {print NF}' "data/lists/$condition") in
    2) rm -f "trials/$condition" ;;
    3) labelled+=("$condition") && update "trials/$condition" <"data/lists/$condition" ;;
    *) die "$list: expected 'model test target|nontarget' on every line, or 'model test' on every line" ;;
  esac
  name=enroll_${condition#*_}
  [[ -f $enroll/$name.spk2utt ]] || name=enroll
  list_of[$condition]=$name
  list_or "$enroll/$name.spk2utt" <(invert <data/enroll/utt2spk) | update "data/enroll/$name.spk2utt"
done
# An earlier run's other conditions leave the report, and keep their scores.
for file in data/lists/*; do
  [[ " ${conditions[*]} " == *" ${file##*/} "* ]] || rm -f "$file" "trials/${file##*/}"
done

list_or "$enroll/utt2session" data/enroll/utt2utt | update data/enroll/utt2session
for name in $(printf '%s\n' "${list_of[@]}" | sort -u); do prefixed "$name/" <"data/enroll/$name.spk2utt"; done |
  awk 'NR == FNR {session[$1] = $2; next}
       {for (n = 2; n <= NF; n++) print $n, $1 "/" ($n in session ? session[$n] : $n), $1}' data/enroll/utt2session - |
  update data/enroll/members
cut -d' ' -f1,2 data/enroll/members | invert | cat data/cohort.pool - | update data/sessions.pool
cut -d' ' -f2,3 data/enroll/members | sort -u | invert | cat data/cohort.pool - | update data/models

for condition in "${conditions[@]}"; do
  prefixed "$condition ${list_of[$condition]}/" <"data/lists/$condition"
done | update data/condition_trials
cut -d' ' -f2,3 data/condition_trials | sort -u | update data/trials

# Kaldi's test directories often name no real speakers. Use utt2spk only if it covers the tests and fits the targets.
speaker_flags=()
if awk 'NR == FNR {speaker[$1] = $2; next}
        !($3 in speaker) {exit 1}
        $4 ~ /^[Tt]/ {if ($2 in own && own[$2] != speaker[$3]) exit 1; own[$2] = speaker[$3]}' \
  data/test/seg2spk data/condition_trials; then
  speaker_flags=(--utt2spk=data/test/seg2spk)
fi

# A summed call is scored as its sides, and `publish` keeps the better one.
if [[ -s data/test/call2side ]]; then
  side-trials data/test/call2side data/trials - | update data/side_trials
else
  update data/side_trials <data/trials
fi
awk 'NR == FNR {cohort[NR] = $1; size = NR; for (n = 1; n <= NR; n++) {print $1, cohort[n]; if (n < NR) print cohort[n], $1}; next}
     {print $1, $2}
     !model[$1]++ {for (n = 1; n <= size; n++) print $1, cohort[n]}
     !test[$2]++ {for (n = 1; n <= size; n++) print cohort[n], $2}' data/cohort.pool data/side_trials | update data/pairs
