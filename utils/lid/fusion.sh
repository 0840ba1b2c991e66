# shellcheck shell=bash disable=SC2154
# The paper's Table 2: the mean of the T-normed scores of WCCN-LLR and of the phonotactic system.
# The row fusion-tree takes the binary tree alone, as the paper does.
need wccn-llr phonotactic
for part in "" -tree; do
  mkdir -p "scores/fusion$part"
  for condition in "${conditions[@]}"; do
    step "log/scores.fusion$part.$condition.log" \
      fuse-scores --overwrite "scores/wccn-llr/$condition" "scores/phonotactic$part/$condition" \
      "scores/fusion$part/$condition"
  done
done
