#!/usr/bin/env bash
# Detect twelve languages: train on VoxLingua107's web video, test on Common Voice's read speech.
# Any other option, such as --nj, --stage or --systems, goes to utils/run_lid.sh: see its --help.
#
# e.g.: egs/lid12/run.sh --corpora corpora --protocol protocols/lid12 --work exp/lid12
here=$(dirname "$0")
# shellcheck source=egs/lid12/path.sh
. "$here/path.sh"
# shellcheck source=egs/lid12/cmd.sh
. "$here/cmd.sh"

corpora=  # Folder that holds voxlingua107/ and commonvoice/.
protocol=  # Folder with train.list, eval.list and eval_*.seg2utt. Without it, lists are made from the corpora.
work=$here/work  # Folder for all that is made.
cmd=$train_cmd  # Job launcher.
parse_options --forward "$@"
require corpora

if [[ -z $protocol ]]; then
  protocol=$work/protocol
  python3 "$here/local/make_protocol.py" "$corpora" "$protocol"
fi

data=$work/corpus
make-data-dir --columns=lang,session --root="$corpora" -- "$protocol/train.list" "$data/train"
make-data-dir --columns=lang,spk --root="$corpora" -- "$protocol/eval.list" "$data/test"
rm -f "$data"/test/eval_*.seg2utt
for list in "$protocol"/eval_*.seg2utt; do
  if [[ -f $list ]]; then cat "$list" >"$data/test/${list##*/}"; fi
done

run_lid.sh --train "$data/train" --test "$data/test" --work "$work" --cmd "$cmd" --calibrate true "${forwarded[@]}"
