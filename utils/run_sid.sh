#!/usr/bin/env bash
# Train and test speaker verification systems on any Kaldi data directories.
#
# Each directory needs wav.scp, and may have segments. These lists say more:
#   background   utt2spk (required); seg2utt pools short utterances; utt2channel labels them for feature mapping
#   cohort       utt2spk; each utterance is both an impostor and a model for score normalisation
#   enroll       utt2spk names the models; for a trial list X_NAME, enroll_NAME.spk2utt does, if it exists;
#                utt2session pools a model's utterances, each of which is otherwise a session of its own
#   test         seg2utt pools utterances into tests; utt2spk; utt2gender; call2side, from two_wire.sh
#
# It leaves WORK/scores/SYSTEM/CONDITION, WORK/results.tsv, WORK/plots and WORK/report.html.
#
# e.g.: run_sid.sh --background data/train --cohort data/cohort --enroll data/enroll --test data/test \
#         --trials data/trials --work exp/sid
# shellcheck source=utils/common.sh disable=SC2034  # The systems' scripts read these variables.
. "$(dirname "$0")/common.sh"

background=  # Data directory for the UBM, the subspaces and the SVMs' negatives.
cohort=  # Data directory of further speakers, for score normalisation.
enroll=  # Data directory of the enrolment speech.
test=  # Data directory of the test speech.
trials=  # List of `model test [target|nontarget]` lines, or a folder of such lists. Each is a condition.
work=  # Folder for all that is made. A second run redoes only what has changed.
systems=default  # Comma-separated names, or all. The default ones need no recogniser.
sample_rate=8000  # The audio is resampled to this rate.
num_gauss=256  # Gaussians of the UBM.
nap_rank=64  # Directions that NAP removes.
lfa_rank=32  # Session factors.
copies=true  # Train NAP and LFA also on copies of the background through simulated channels.
ranks=0,8,16,32,64,128  # Points of the figure of EER against rank; empty for no figure.
variants=true  # Add a row for the effect of each compensation and each normalisation.
tokens=  # Folder with a recogniser's ready output, in place of decoding.
token_utts=0  # Recognise only this many utterances of each background session; 0 is all.
conf=  # Folder of TOOL.conf files, each given to every call of its tool.
nj=$(cores)  # Jobs side by side.
cmd=run.py  # Job launcher: run.py, slurm.py or a site's queue.pl, with its options.
stage=0  # First stage: 1 features, 2 UBM, 3 statistics, 4 systems, 5 figures, 6 results.
stop_stage=6  # Last stage.
parse_options "$@"
require background cohort enroll test trials work
choose_systems "$utils/sid" \
  gmm-ubm,gmm-atnorm,gmm-lfa,svm-gsv,svm-gsv-lpcc,svm-glds,svm-mllr,ivector-plda,fusion-spectral
[[ $sample_rate,$num_gauss,$nap_rank,$lfa_rank,$token_utts,$ranks =~ ^([0-9]+,){5}[0-9,]*$ ]] ||
  usage_error "--sample-rate, --num-gauss, --token-utts and the ranks take whole numbers"
[[ -z $tokens ]] || tokens=$(absolute "$tokens")

# shellcheck source=utils/sid/_data.sh
. "$utils/sid/_data.sh"
# shellcheck source=utils/sid/_tables.sh
. "$utils/sid/_tables.sh"
# shellcheck source=utils/sid/_scores.sh
. "$utils/sid/_scores.sh"

printf '%s\n' "${chosen[@]}" | update data/systems

if stage 1 "features"; then
  each_set audio augment-wav "--sample-frequency=$sample_rate" data/SET/split/JOB
  copy_background
  features mfcc sid
fi

if stage 2 "UBM of $num_gauss Gaussians"; then
  train_ubm ubm "$num_gauss" mfcc/background.scp mfcc/background/JOB.scp "${jobs[background]}"
fi

if stage 3 "statistics"; then
  statistics stats ubm mfcc
fi

if stage 4 "systems"; then
  need "${chosen[@]}"
fi

if ((${#labelled[@]} == 0)); then
  say "No trial list has labels, so there is nothing to measure. The scores are in $PWD/scores"
  exit
fi

if stage 5 "figures"; then
  need "${chosen[@]}" _figures
fi

if stage 6 "results"; then
  report_systems
fi
