# shellcheck shell=bash disable=SC2154,SC2034
# Recognised words: tokens/SET.{lat,ctm,phones.ctm}, and tokens/POOL.pool for the segments that have any.
# shellcheck source=utils/recognise.sh
. "$utils/recognise.sh"

# In read speech, words can give away the book instead of the speaker. So where there are conditions named crossbook_*,
# word systems are reported only on those.
word_conditions=()
for condition in "${conditions[@]}"; do
  if [[ $condition == crossbook_* ]]; then word_conditions+=("$condition"); fi
done
((${#word_conditions[@]})) || word_conditions=("${conditions[@]}")

[[ $token_utts =~ ^[0-9]+$ ]] || die "--token-utts takes a whole number"
list_or "$background/utt2session" data/background/utt2spk | sort |
  awk -v "most=$token_utts" '!most || ++seen[$2] <= most {print $1}' | update tokens/background.list
awk 'NR == FNR {wanted[$1]; next} {kept = ""; for (n = 2; n <= NF; n++) if ($n in wanted) kept = kept " " $n} kept {print $1 kept}' \
  tokens/background.list data/background.pool | update tokens/background.pool
for pool in sessions probes; do update "tokens/$pool.pool" <"data/$pool.pool"; done
cut -d' ' -f2- data/sessions.pool data/probes.pool | tr ' ' '\n' | update tokens/trials.list

for set in "${sets[@]}"; do
  case $set in
    background) recognise background words tokens/background.list ;;
    cohort) recognise cohort words ;;
    *) recognise "$set" words tokens/trials.list ;;
  esac
done

# word_counts TABLE EXTENSION COUNT-NGRAMS FLAG...: leave TABLE/POOL.ark and TABLE/models.ark from tokens/SET.EXTENSION.
word_counts() {
  local set pool
  mkdir -p "$1"
  for set in "${sets[@]}"; do
    step "log/$1.$set.log" count-ngrams "${@:3}" "ark:tokens/$set.$2" "ark,scp:$1/$set.utts,$1/$set.scp"
  done
  index_pools "$1"
  for pool in "${pools[@]}"; do
    step "log/$1.sum.$pool.log" sum-counts "tokens/$pool.pool" "scp:$1/$pool.scp" "ark:$1/$pool.ark"
  done
  step "log/$1.sum.models.log" sum-counts data/models "ark:$1/sessions.ark" "ark:$1/models.ark"
}
