# shellcheck shell=bash disable=SC2154
# Latent factor analysis: each language is enrolled from all its sessions, with the session factors taken out.
step log/lfa.train.log est-lfa "--rank=$rank" ubm/final.dubm ark:stats/sessions.ark data/train/session2lang models/lfa
invert <data/train/session2lang | update data/train/lang2session
step log/lfa.score.log \
  lfa-adapt --spk2utt=data/train/lang2session ubm/final.dubm models/lfa ark:stats/sessions.ark ark:- \| \
  score-lfa ubm/final.dubm models/lfa ark:- ark:stats/segments.ark raw/lfa
finish lfa
