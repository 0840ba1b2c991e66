# shellcheck shell=bash disable=SC2154
# The back end of `best` on the frames of a Whisper encoder, with one Gaussian and examples of 3.6 s.
# train-lid --encoder takes the same steps. Choose the encoder in extract-encoder-feats.conf, in the --conf folder.
need _views

view=views/encoder
mkdir -p "$view"
step "JOB=1:${jobs[train]}" log/views.encoder.feats.JOB.log \
  extract-encoder-feats --allow-empty --average=4 data/train/split/JOB "ark,scp:$view/feats.JOB.ark,$view/feats.JOB.scp"
gather "$view/feats.JOB.scp" "$view/feats.scp" "${jobs[train]}"
view_ubm "$view" 1 copy-feats "scp:$view/feats.scp" ark:-
view_examples "$view" chunk-feats --allow-empty --length=45 "scp:$view/feats.JOB.scp" ark:-
view_tests "$view" extract-encoder-feats --allow-empty --average=4 data/test/split/JOB ark:-
view_scores "$view" '#[0-9]+$'
fuse_views pretrained "$view"
