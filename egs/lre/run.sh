#!/usr/bin/env bash
# Detect languages on the NIST evaluations of 2003 and 2005, trained on the first five minutes of each CallFriend side.
# Any other option, such as --nj, --stage or --systems, goes to utils/run_lid.sh: see its --help.
#
# e.g.: egs/lre/run.sh --train data/callfriend --lre03 LDC2006S31 --lre05 LDC2008S05 --work exp/lre
here=$(dirname "$0")
# shellcheck source=egs/lre/path.sh
. "$here/path.sh"
# shellcheck source=egs/lre/cmd.sh
. "$here/cmd.sh"

train=  # Data directory of CallFriend, with utt2lang.
lre03=  # The disc of 2003, LDC2006S31. One of the two discs is enough.
lre05=  # The disc of 2005, LDC2008S05.
work=$here/work  # Folder for all that is made.
num_gauss=1024  # Gaussians of the UBM.
cmd=$train_cmd  # Job launcher.
parse_options --forward "$@"
require train
[[ -n $lre03$lre05 ]] || usage_error "give --lre03, --lre05 or both"

data=$work/corpus
once.py run.py -- "$work/log/corpus.log" make-lre-data "--lre03=$lre03" "--lre05=$lre05" -- "$(absolute "$train")" "$data"

run_lid.sh --train "$data/train" --test "$data/test" --work "$work" --num-gauss "$num_gauss" --cmd "$cmd" \
  --calibrate true "${forwarded[@]}"
