# shellcheck shell=bash disable=SC2154
# The best system from scratch: discriminants on the Fisher vectors of several front ends, trained with copies of the
# speech at other speeds, and fused. train-lid takes the same steps.
need _audio _views

copies=()
for speed in 1 0.87 1.15; do
  mkdir -p "audio/$speed"
  step "JOB=1:${jobs[train]}" "log/audio.$speed.JOB.log" augment-wav --allow-empty "--speed=$speed" "--prefix=$speed/" \
    scp:audio/train/JOB.scp "ark,scp:audio/$speed/JOB.ark,audio/$speed/JOB.scp"
  copies+=("audio/$speed/JOB.scp")
done

views=()
for front_end in lid-fast lid-slow lid-fine lid-low; do
  view=views/$front_end extract=(extract-feats --allow-empty "--front-end=$front_end")
  views+=("$view")
  mkdir -p "$view"
  view_ubm "$view" $((2 * num_gauss)) "${extract[@]}" scp:audio/train/wav.scp ark:-
  view_examples "$view" cat "${copies[@]}" \| "${extract[@]}" scp:- ark:-
  view_tests "$view" "${extract[@]}" scp:audio/test/JOB.scp ark:-
  view_scores "$view" '^[^/]*/'
done
fuse_views best "${views[@]}"
