# shellcheck shell=bash disable=SC2154
# The slides' figures, for one condition of each enrolment list. Their points go to ranks.tsv and cpu.tsv.
shown=()
for name in $(for condition in "${labelled[@]}"; do echo "${list_of[$condition]}"; done | sort -u); do
  # Of the conditions that share their models, such as a list and its subsets, take the largest.
  shown+=("$(for condition in "${labelled[@]}"; do
    if [[ ${list_of[$condition]} == "$name" ]]; then echo "$(wc -l <"trials/$condition") $condition"; fi
  done | sort -n | awk 'END {print $2}')")
done

# eer_of ROW CONDITION
eer_of() {
  step "log/figures.$1.$2.log" compute-eer "--trials=trials/$2" "scores/$1/$2" \> "raw/$1.$2.eer" &&
    cat "raw/$1.$2.eer"
}

# plot_table NAME PLOT-METRIC FLAG...: draw the `condition series x eer` lines of NAME.tsv.
plot_table() {
  local condition
  [[ -s $1.tsv ]] || return 0
  for condition in "${shown[@]}"; do
    # shellcheck disable=SC2016  # awk's own fields.
    step "log/figures.$1.$condition.log" awk -v "condition=$condition" '$1 == condition {print $2, $3, $4}' "$1.tsv" \| \
      plot-metric "--title=$condition" "--y-label=EER (%)" "${@:2}" - "plots/${1%s}_$condition.png"
  done
}

# EER against the rank of NAP and of LFA, with ZT-norm.
for sweep in "${sweeps[@]}"; do
  read -r -a words <<<"$sweep"
  for point in ${ranks//,/ }; do
    if $variants && ((point == 0)); then
      row=${words[0]}-${words[2]}
    else
      row=rank-${words[0]}-$point source=raw/${words[0]}
      ((point == words[1])) || { source=raw/$row && "${words[@]:3}" "$point" "$source"; }
      finish "$row" ztnorm "$source" "${shown[@]}"
    fi
    for condition in "${shown[@]}"; do
      eer=$(eer_of "$row" "$condition")
      printf '%s\t%s\t%s\t%s\n' "$condition" "${words[0]}" "$point" "$eer"
    done
  done
done | update ranks.tsv
plot_table ranks "--x-label=Rank of NAP or LFA"

# EER against the CPU time of every step that a system needs after decoding, as the launcher logged it.
for system in "${chosen[@]}"; do
  [[ -n ${uses[$system]:-} ]] || continue
  seconds=$(for name in $(tr ' ' '\n' <<<"$system ${uses[$system]}" | sort -u); do
    find log -name "$name.*.log" -exec cat {} +
  done |
    awk -F'[ =]' '/^# Accounting:/ && $5 == "user" {total += $6 + $8} END {printf "%.1f", total}')
  [[ $seconds != 0.0 ]] || continue
  for condition in "${shown[@]}"; do
    [[ -f scores/$system/$condition ]] || continue
    eer=$(eer_of "$system" "$condition")
    printf '%s\t%s\t%s\t%s\n' "$condition" "$system" "$seconds" "$eer"
  done
done | update cpu.tsv
plot_table cpu --points --log-x "--x-label=CPU seconds"

# How far the best threshold moves between the genders, without and with T-norm.
if $variants && [[ -f $test/utt2gender && ! -s data/test/call2side && " ${chosen[*]} " == *" svm-gsv "* ]]; then
  label_segments data/test/seg2utt <(copy-list -- "$test/utt2gender" -) | update data/test/seg2gender
  for condition in "${shown[@]}"; do
    step "log/figures.thresholds.$condition.log" \
      plot-thresholds "--title=svm-gsv, $condition" "--trials=trials/$condition" --split-by=data/test/seg2gender \
      "raw=scores/svm-gsv-no-norm/$condition" "T-norm=scores/svm-gsv-tnorm/$condition" \
      "ZT-norm=scores/svm-gsv/$condition" "plots/thresholds_$condition.png"
  done
fi
