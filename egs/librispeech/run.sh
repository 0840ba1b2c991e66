#!/usr/bin/env bash
# Verify the readers of LibriSpeech's test-clean, enrolled on one or two chapters and tested on their others.
# Any other option, such as --nj, --stage or --systems, goes to utils/run_sid.sh: see its --help.
#
# e.g.: egs/librispeech/run.sh --corpora corpora --protocol protocols/libri --work exp/librispeech
here=$(dirname "$0")
# shellcheck source=egs/librispeech/path.sh
. "$here/path.sh"
# shellcheck source=egs/librispeech/cmd.sh
. "$here/cmd.sh"

corpora=  # Folder that holds librispeech/ or LibriSpeech/.
protocol=  # Folder with the lists that README.md describes. Without it, they are made from the corpus.
work=$here/work  # Folder for all that is made.
cmd=$train_cmd  # Job launcher.
two_wire=false  # Also run the two-wire condition.
parse_options --forward "$@"
require corpora

if [[ -z $protocol ]]; then
  protocol=$work/protocol
  python3 "$here/local/make_protocol.py" "$corpora" "$protocol"
fi

data=$work/corpus
for set in background cohort eval; do
  make-data-dir --columns=spk,session,gender --root="$corpora" -- "$protocol/$set.list" "$data/$set"
done
python3 "$here/local/pooling.py" "$data/background" | update "$data/background/seg2utt"

rm -rf "$data"/eval/{seg2utt,enroll_*.spk2utt} "$data/trials"
mkdir "$data/trials"
for list in "$protocol"/{test.seg2utt,enroll_*.spk2utt,trials_*,crossbook_*}; do
  name=${list##*/}
  [[ -f $list ]] || continue
  case $name in
    test.seg2utt) cat "$list" >"$data/eval/seg2utt" ;;
    enroll_*) cat "$list" >"$data/eval/$name" ;;
    *) cat "$list" >"$data/trials/$name" ;;
  esac
done

run_sid.sh --background "$data/background" --cohort "$data/cohort" --enroll "$data/eval" --test "$data/eval" \
  --trials "$data/trials" --work "$work" --cmd "$cmd" --token-utts 2 "${forwarded[@]}"
if $two_wire; then "$here/local/two_wire.sh" --work "$work" --cmd "$cmd" "${forwarded[@]}"; fi
