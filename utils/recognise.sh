# shellcheck shell=bash disable=SC2154
# The recogniser's steps, for the token systems of both experiment scripts.

piece_size=100 # Utterances that one job decodes. A run that was stopped loses only its current pieces.

# recognise SET phones|words [UTTERANCE-LIST]: leave tokens/SET.lat and, for words, tokens/SET.{ctm,phones.ctm}.
# With --tokens, files of these names are taken from that folder.
recognise() {
  local set=$1 unit=$2 folder=tokens/$1 kind kinds=(lat) flags=() list size pieces first
  if [[ $unit == words ]]; then
    kinds+=(ctm phones.ctm) flags=("--ctm=$folder/JOB.ctm" "--phone-ctm=$folder/JOB.phones.ctm")
  fi
  if [[ -n $tokens ]]; then
    for kind in "${kinds[@]}"; do
      [[ -f $tokens/$set.$kind ]] || die "--tokens: there is no $tokens/$set.$kind"
      update "tokens/$set.$kind" <"$tokens/$set.$kind"
    done
    return
  fi

  if ! python3 -c 'import pocketsphinx' 2>/dev/null; then
    say "Installing the recogniser"
    python3 -m pip install --quiet 'pocketsphinx>=5.1,<6' || die "cannot install the recogniser: pip install 'lidtools[tokens]'"
  fi

  rm -f "$folder/data/segments"
  for list in wav.scp segments; do
    parts "data/$set/split/JOB/$list" "${jobs[$set]}"
    [[ -f ${parts[0]} ]] || break
    sort "${parts[@]}" | update "$folder/data/$list"
    first=$folder/data/$list
  done
  awk 'NR == FNR {wanted[$1]; next} $1 in wanted' "${3:-$first}" "$first" | update "$first"
  size=$((($(wc -l <"$first") + piece_size - 1) / piece_size))
  pieces=$(split-data --num-jobs=$(((size + nj - 1) / nj * nj)) "$folder/data" "$folder/split")

  for ((first = 1; first <= pieces; first += nj)); do
    step "JOB=$first:$((first + nj - 1 < pieces ? first + nj - 1 : pieces))" "log/decode.$set.JOB.log" \
      decode-tokens --allow-empty "--unit=$unit" "--lattices=ark:$folder/JOB.lat" "${flags[@]}" \
      "$folder/split/JOB" "$folder/JOB.txt"
  done
  for kind in "${kinds[@]}"; do
    parts "$folder/JOB.$kind" "$pieces"
    step "log/decode.$set.$kind.log" cat "${parts[@]}" \> "tokens/$set.$kind"
  done
}
