# shellcheck shell=bash disable=SC2154,SC2034
# Split the two data directories, move into the work folder, and write the lists that every system reads:
#
#   data/SET/split/JOB        the parts of train and test; ${jobs[SET]} counts them
#   data/SET/utt2lang         and utt2spk
#   data/train/session2utt    and utt2session, session2lang, lang2utt
#   data/test/seg2utt         the tests of all conditions, as CONDITION/NAME, so that each system scores them in one go
#   data/test/seg2spk         the speaker of each test's first utterance; also CONDITION.seg2spk
#   trials/CONDITION          for each of ${conditions[@]}

declare -A jobs
conditions=()
claim_work "$train" "$test" ${conf:+"$conf"} ${tokens:+"$tokens"}
for set in train test; do
  [[ -f ${!set}/utt2lang ]] || die "--$set: there is no ${!set}/utt2lang"
  [[ ! -e $work/data/$set/wav.scp ]] || die "--work: $work/data/$set would be overwritten; choose a new folder"
  jobs[$set]=$(split-data --num-jobs="$nj" -- "${!set}" "$work/data/$set/split")
done
test=$(absolute "$test")
enter_work

for set in train test; do
  parts "data/$set/split/JOB/utt2lang" "${jobs[$set]}"
  sort "${parts[@]}" | update "data/$set/utt2lang"
  # An utterance that utt2spk lacks is a speaker of its own.
  parts "data/$set/split/JOB/utt2spk" "${jobs[$set]}"
  [[ -f ${parts[0]} ]] || parts=(/dev/null)
  sort "${parts[@]}" | join -a1 -o 1.1,2.2 "data/$set/utt2lang" - | awk '{print $1, $NF}' | update "data/$set/utt2spk"
done
(($(cut -d' ' -f2 data/train/utt2lang | sort -u | wc -l) > 1)) || die "the training data has fewer than two languages"

# A session is one speaker in one language. In a language with one speaker, each utterance has to stand for one.
join data/train/utt2lang data/train/utt2spk |
  awk '{line[NR] = $0; speakers[$2] += !seen[$2, $3]++}
       END {for (n = 1; n <= NR; n++) {split(line[n], f); print f[1], f[2] "/" (speakers[f[2]] > 1 ? f[3] : f[1])}}' |
  update data/train/utt2session
invert <data/train/utt2session | update data/train/session2utt
invert <data/train/utt2lang | update data/train/lang2utt
join -o 1.2,2.2 data/train/utt2session data/train/utt2lang | sort -u | update data/train/session2lang

for list in "$test"/eval_*.seg2utt; do
  [[ -f $list ]] || continue
  conditions+=("$(basename "$list" .seg2utt)")
  [[ ${conditions[-1]} != *[[:space:]]* ]] || die "the name of the condition $list holds a space"
  copy-list - - <"$list" | update "data/test/${conditions[-1]}.seg2utt"
done
if ((${#conditions[@]} == 0)); then
  conditions=(eval)
  awk '{print $1, $1}' data/test/utt2lang | update data/test/eval.seg2utt
fi

# An earlier run's other conditions leave the report, and keep their scores.
for file in data/test/*.seg2utt; do
  condition=$(basename "$file" .seg2utt)
  [[ " ${conditions[*]} " == *" $condition "* ]] ||
    rm -f "$file" "trials/$condition" plots/{det,rank,systems}_"$condition.png"
done
for condition in "${conditions[@]}"; do
  targets=data/train/utt2lang
  if [[ -f $test/$condition.targets ]]; then
    targets=data/test/$condition.targets
    copy-list - - <"$test/$condition.targets" | awk '{for (n = 1; n <= NF; n++) print $n, $n}' | update "$targets"
  fi
  step "log/trials.$condition.log" \
    make-trials "--seg2utt=data/test/$condition.seg2utt" "$targets" data/test/utt2lang "trials/$condition"
  awk 'NR == FNR {speaker[$1] = $2; next} {print $1, ($2 in speaker ? speaker[$2] : $2)}' \
    data/test/utt2spk "data/test/$condition.seg2utt" | update "data/test/$condition.seg2spk"
done
for condition in "${conditions[@]}"; do
  prefix=$condition/ awk '{print ENVIRON["prefix"] $0}' "data/test/$condition.seg2utt"
done | update data/test/seg2utt
for condition in "${conditions[@]}"; do
  cat "data/test/$condition.seg2spk"
done | awk '!seen[$1]++' | update data/test/seg2spk
