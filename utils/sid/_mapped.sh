# shellcheck shell=bash disable=SC2154
# Feature mapping, with the UBM as the root. The channels are the background's utt2channel, or else found by clustering.
# It leaves the mapped features of all sets but the background, and each probe's channel in mapped/utt2channel.
channel_flags=()
if [[ -f $background/utt2channel ]]; then
  copy-list -- "$background/utt2channel" - | update data/background/utt2channel
  channel_flags=(--utt2channel=data/background/utt2channel)
fi
step log/mapped.train.log est-feature-map "${channel_flags[@]}" ubm/final.dubm scp:mfcc/background.scp models/feature-map

for set in "${sets[@]:1}"; do
  mkdir -p "mapped/$set"
  step "JOB=1:${jobs[$set]}" "log/mapped.$set.JOB.log" apply-feature-map --allow-empty ubm/final.dubm models/feature-map \
    "scp:mfcc/$set/JOB.scp" "ark,scp:mapped/$set/JOB.ark,mapped/$set/JOB.scp" "mapped/$set/JOB.channels"
  gather "mapped/$set/JOB.scp" "mapped/$set.scp" "${jobs[$set]}"
  gather "mapped/$set/JOB.channels" "mapped/$set.channels" "${jobs[$set]}"
done
index_pools mapped
index_pools mapped channels
label_segments data/probes.pool mapped/probes.channels | update mapped/utt2channel
