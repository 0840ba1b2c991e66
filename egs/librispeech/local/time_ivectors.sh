#!/usr/bin/env bash
# Time the training of an i-vector extractor by Kaldi and by lidtools, from the same UBM and features, on one core.
#
# e.g.: egs/librispeech/local/time_ivectors.sh --work exp/librispeech --kaldi kaldi/bin
# shellcheck source=egs/librispeech/path.sh
. "$(dirname "$0")/../path.sh"

work=  # Work folder of a finished run.
kaldi=${KALDI_BIN:-}  # Folder of Kaldi's binaries.
utterances=1000  # Background utterances to train on.
dim=100  # Dimension of the i-vectors.
iterations=5  # EM iterations.
parse_options "$@"
require work kaldi
kaldi=$(absolute "$kaldi")
cd "$work" || exit
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT
head -n "$utterances" mfcc/background.scp >"$out/feats.scp"
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

# Kaldi's posteriors are computed once, and it skips the update of variances, as lidtools does.
with_kaldi() {
  local round
  "$kaldi/gmm-global-get-post" --n=20 --min-post=0.025 ubm/final.dubm "scp:$out/feats.scp" "ark:$out/post"
  "$kaldi/gmm-global-to-fgmm" ubm/final.dubm "$out/full"
  "$kaldi/ivector-extractor-init" "--ivector-dim=$dim" --use-weights=false "$out/full" "$out/0.ie"
  for ((round = 0; round < iterations; round++)); do
    "$kaldi/ivector-extractor-acc-stats" --update-variances=false --compute-auxf=false \
      "$out/$round.ie" "scp:$out/feats.scp" "ark:$out/post" "$out/acc"
    "$kaldi/ivector-extractor-est" "$out/$round.ie" "$out/acc" "$out/$((round + 1)).ie"
  done
}

with_lidtools() {
  acc-stats ubm/final.dubm "scp:$out/feats.scp" ark:- |
    est-ivector-extractor "--ivector-dim=$dim" "--num-iters=$iterations" ubm/final.dubm ark:- "$out/extractor"
}

for toolkit in kaldi lidtools; do
  TIMEFORMAT="$toolkit: %R s wall, %U s user, %S s system"
  time "with_$toolkit" 2>"log/time_ivectors.$toolkit.log"
done
