# shellcheck shell=bash disable=SC2154
# The paper's figure of EER against subspace dimension, with T-norm, for each condition. The points go to ranks.tsv.
mkdir -p raw/ranks
points=()
for system in "${chosen[@]}"; do
  [[ $system == @(nap-kernel|wccn-kernel|wccn-llr) ]] || continue
  need "$system"
  for point in ${ranks//,/ }; do
    "score_${system//-/_}" "$point" "raw/ranks/$system.$point"
    points+=("$system.$point")
  done
done
if ((${#points[@]} == 0)); then
  # The report shows every image in plots/, and an earlier run's curves may be of other data.
  rm -f ranks.tsv plots/rank_*.png
  return
fi

for condition in "${conditions[@]}"; do
  prefix=$condition/ awk '{print $1, ENVIRON["prefix"] $2, $3}' "trials/$condition" | update "raw/ranks/$condition.trials"
done
for point in "${points[@]}"; do
  step "log/ranks.$point.tnorm.log" tnorm "raw/ranks/$point" "raw/ranks/$point.tnorm"
  for condition in "${conditions[@]}"; do
    step "log/ranks.$point.$condition.log" \
      select-scores "raw/ranks/$condition.trials" "raw/ranks/$point.tnorm" - \| \
      compute-eer --closed-set "--trials=raw/ranks/$condition.trials" - \> "raw/ranks/$point.$condition.eer"
    printf '%s\t%s\t%s\t%s\n' "$condition" "${point%.*}" "${point##*.}" "$(<"raw/ranks/$point.$condition.eer")"
  done
done | update ranks.tsv

for condition in "${conditions[@]}"; do
  # shellcheck disable=SC2016  # awk's own fields.
  step "log/ranks.$condition.log" awk -v "condition=$condition" '$1 == condition {print $2, $3, $4}' ranks.tsv \| \
    plot-metric "--title=$condition" "--x-label=Subspace dimension" "--y-label=EER (%)" - "plots/rank_$condition.png"
done
