# shellcheck shell=bash
# One GMM a language: the UBM with its means adapted to all of that language's speech.
step log/means.log \
  sum-stats data/train/lang2utt scp:stats/train.scp ark:- \| gmm-map-adapt ubm/final.dubm ark:- ark:models/means.ark
