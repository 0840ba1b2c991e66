#!/usr/bin/env bash
# Verify speakers on the NIST evaluation of 2006, four-wire and two-wire, and write result files in NIST's format.
# Any other option, such as --stage or --systems, goes to utils/run_sid.sh: see its --help.
#
# e.g.: egs/sre06/run.sh --discs LDC2011S09,LDC2011S10 --background data/swb2 --cohort data/sre04 --work exp/sre06
here=$(dirname "$0")
# shellcheck source=egs/sre06/path.sh
. "$here/path.sh"
# shellcheck source=egs/sre06/cmd.sh
. "$here/cmd.sh"

discs=  # Comma-separated folders that hold the training and test discs.
background=  # Data directory for the UBM, the subspaces and the SVMs' negatives.
cohort=  # Data directory of further speakers, for score normalisation.
conditions=  # Comma-separated TRAIN-TEST names. The default is that of make-sre06-data.
model_key=  # The key of the models. Without the two keys there are result files but no error rates.
segment_key=  # The key of the test segments.
model_errors=  # NIST's list of withdrawn models.
segment_errors=  # NIST's list of withdrawn test segments.
work=$here/work  # Folder for all that is made.
num_gauss=2048  # Gaussians of the UBM.
conf=  # Folder of TOOL.conf files, each given to every call of its tool.
nj=$(cores)  # Jobs side by side.
cmd=$train_cmd  # Job launcher.
parse_options --forward "$@"
require discs background cohort

data=$work/corpus shared=(--background "$background" --conf "$conf" --nj "$nj" --cmd "$cmd")
IFS=, read -r -a folders <<<"$discs"
make-sre06-data ${conditions:+"--conditions=$conditions"} "--model-key=$model_key" "--segment-key=$segment_key" \
  "--model-errors=$model_errors" "--segment-errors=$segment_errors" -- "${folders[@]}" "$data"

sides=$data
if [[ -s $data/enroll/summed || -s $data/test/summed ]]; then
  sides=$work/sides
  two_wire.sh "${shared[@]}" --enroll "$data/enroll" --test "$data/test" --work "$sides"
fi

run_sid.sh "${shared[@]}" --cohort "$cohort" --enroll "$sides/enroll" --test "$sides/test" --trials "$data/trials" \
  --work "$work" --num-gauss "$num_gauss" "${forwarded[@]}"

settings=()
[[ ! -f $work/settings/make-sre06-submission.conf ]] || settings=("--config=$work/settings/make-sre06-submission.conf")
rm -f "$work"/submissions/*/*.txt
for scores in "$work"/scores/*/index_*; do
  name=${scores##*/} system=$(basename "${scores%/*}")
  # The scores of any other system or condition are from an earlier run, perhaps on other data.
  if [[ ! -f $work/data/lists/$name ]] || ! grep -qxF -- "$system" "$work/data/systems"; then continue; fi
  folder=$work/submissions/$system
  mkdir -p "$folder"
  make-sre06-submission "${settings[@]}" -- "${name#index_}" "$data/index/$name" "$scores" "$folder/${name#index_}.txt"
done
