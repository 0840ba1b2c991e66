# shellcheck shell=bash disable=SC2154
# The model of train-lid, as identify uses it: `best`, calibrated for each amount of speech. A second row allows for
# unknown languages.
need _audio
for list in utt2lang utt2session; do update "audio/train/$list" <"data/train/$list"; done
step --num-threads "$nj" log/train-lid.train.log train-lid audio/train models/train-lid
for row in train-lid train-lid-open-set; do
  [[ $row == train-lid ]] && open=false || open=true
  step --num-threads "$nj" "log/$row.score.log" \
    score-lid "--open-set=$open" --seg2utt=data/test/seg2utt models/train-lid scp:audio/test/wav.scp "raw/$row"
  publish "$row" "raw/$row"
done
