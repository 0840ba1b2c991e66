# shellcheck shell=bash disable=SC2154
# The audio of both sets at 8 kHz, decoded once for the systems that pass over it several times: audio/SET/JOB.scp.
for set in train test; do
  mkdir -p "audio/$set"
  step "JOB=1:${jobs[$set]}" "log/audio.$set.JOB.log" augment-wav --allow-empty --sample-frequency=8000 \
    "data/$set/split/JOB" "ark,scp:audio/$set/JOB.ark,audio/$set/JOB.scp"
  gather "audio/$set/JOB.scp" "audio/$set/wav.scp" "${jobs[$set]}"
done
