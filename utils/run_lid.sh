#!/usr/bin/env bash
# Train and test language detectors on any pair of Kaldi data directories.
#
# Both directories need wav.scp and utt2lang, and may have segments. utt2spk names the recording sessions of the
# training data and the speakers of the test data. Each file eval_NAME.seg2utt of the test directory is a condition;
# without any, each utterance is a test. Test languages that have no training data are out of set, and
# so are those that a file eval_NAME.targets, if there is one, does not list.
#
# It leaves WORK/scores/SYSTEM/CONDITION, WORK/results.tsv, WORK/plots and WORK/report.html.
#
# e.g.: run_lid.sh --train data/train --test data/test --work exp/lid
# shellcheck source=utils/common.sh disable=SC2034  # The systems' scripts read these variables.
. "$(dirname "$0")/common.sh"

train=  # Data directory of the training speech.
test=  # Data directory of the test speech.
work=  # Folder for all that is made. A second run redoes only what has changed.
systems=default  # Comma-separated names, or all. The default ones need no recogniser, encoder or augmentation.
num_gauss=256  # Gaussians of the UBM.
rank=32  # Nuisance directions.
ranks=0,1,2,4,8,12,16,24,32,48,64,96,128  # Points of the figure of EER against rank; empty for no figure.
calibrate=false  # Add rows calibrated by cross-validation over the test speakers.
tokens=  # Folder with a recogniser's ready output, in place of decoding.
conf=  # Folder of TOOL.conf files, each given to every call of its tool.
nj=$(cores)  # Jobs side by side.
cmd=run.py  # Job launcher: run.py, slurm.py or a site's queue.pl, with its options.
stage=0  # First stage: 1 features, 2 UBM, 3 statistics, 4 systems, 5 EER against rank, 6 results.
stop_stage=6  # Last stage.
parse_options "$@"
require train test work
choose_systems "$utils/lid" baseline,nap-kernel,wccn-kernel,wccn-llr,lfa
[[ $num_gauss,$rank,$ranks =~ ^[0-9]+,[0-9]+,[0-9,]*$ ]] || usage_error "--num-gauss, --rank and --ranks take whole numbers"
[[ -z $tokens ]] || tokens=$(absolute "$tokens")

# shellcheck source=utils/lid/_data.sh
. "$utils/lid/_data.sh"
# shellcheck source=utils/lid/_scores.sh
. "$utils/lid/_scores.sh"

if stage 1 "features"; then
  for set in train test; do
    mkdir -p "feats/$set"
    step "JOB=1:${jobs[$set]}" "log/feats.$set.JOB.log" \
      extract-feats --allow-empty --front-end=lid "data/$set/split/JOB" "ark,scp:feats/$set/JOB.ark,feats/$set/JOB.scp"
    gather "feats/$set/JOB.scp" "feats/$set.scp" "${jobs[$set]}"
  done
fi

if stage 2 "UBM of $num_gauss Gaussians"; then
  train_ubm ubm "$num_gauss" feats/train.scp feats/train/JOB.scp "${jobs[train]}"
fi

if stage 3 "statistics"; then
  for set in train test; do
    mkdir -p "stats/$set"
    step "JOB=1:${jobs[$set]}" "log/stats.$set.JOB.log" \
      acc-stats --allow-empty ubm/final.dubm "scp:feats/$set/JOB.scp" "ark,scp:stats/$set/JOB.ark,stats/$set/JOB.scp"
    gather "stats/$set/JOB.scp" "stats/$set.scp" "${jobs[$set]}"
  done
  step log/stats.sessions.log sum-stats data/train/session2utt scp:stats/train.scp ark:stats/sessions.ark
  step log/stats.segments.log sum-stats data/test/seg2utt scp:stats/test.scp ark:stats/segments.ark
fi

if stage 4 "systems"; then
  need "${chosen[@]}"
fi

if stage 5 "EER against rank"; then
  need _ranks
fi

if stage 6 "results"; then
  report_systems
fi
