# shellcheck shell=bash disable=SC2154,SC2034
# From audio to a table of each pool. A step's log starts with the name of the table or system that it serves.

pools=(background sessions probes)
spectral_pools=("${pools[@]}" varied)
mkdir -p models vectors

# Each of ${channels[@]} is a copy of the background, whose keys start with CHANNEL/.
declare -A conditions_of=([microphone]="--equaliser=10 --snr=30" [handset]=--num-handsets=1000)
channels=()
if $copies; then channels=(microphone handset); fi
for channel in "${channels[@]}"; do jobs+=(["$channel"]=${jobs[background]}); done
for channel in "${channels[@]}"; do
  awk -v "prefix=$channel/" '{for (n = 1; n <= NF; n++) $n = prefix $n; print}' data/background.pool
done | cat data/background.pool - | update data/varied.pool
for channel in "${channels[@]}"; do prefixed "$channel/" <data/background.spk; done |
  cat data/background.spk - | update data/varied.spk

# each_set TABLE TOOL ARGUMENT...: run a tool on every part of every set, with SET and JOB filled in and an output added.
# It leaves TABLE/SET/JOB.scp, and TABLE/POOL.scp with the utterances that each pool draws on.
each_set() {
  local set
  for set in "${sets[@]}"; do one_set "$set" "$@"; done
  index_pools "$1"
}

# one_set SET TABLE TOOL ARGUMENT...: the same for one set, leaving TABLE/SET.scp.
one_set() {
  local set=$1 table=$2 tool=$3 && shift 3
  mkdir -p "$table/$set"
  step "JOB=1:${jobs[$set]}" "log/$table.$set.JOB.log" \
    "$tool" --allow-empty "${@//SET/$set}" "ark,scp:$table/$set/JOB.ark,$table/$set/JOB.scp"
  gather "$table/$set/JOB.scp" "$table/$set.scp" "${jobs[$set]}"
}

# index_pools TABLE [EXTENSION]: join the sets' scp files, or other keyed text, into those of the sessions and the probes.
index_pools() {
  local extension=${2:-scp}
  prefixed cohort/ <"$1/cohort.$extension" | cat - "$1/enroll.$extension" | update "$1/sessions.$extension"
  prefixed cohort/ <"$1/cohort.$extension" | cat - "$1/$test_set.$extension" | update "$1/probes.$extension"
}

# copy_background: leave the audio of each copy in copies/CHANNEL/JOB.scp.
copy_background() {
  local channel flags
  for channel in "${channels[@]}"; do
    read -r -a flags <<<"${conditions_of[$channel]}"
    one_set "$channel" copies augment-wav "${flags[@]}" --prefix=SET/ scp:audio/background/JOB.scp
  done
}

# each_copy TABLE TOOL ARGUMENT...: as each_set, for the copies. It leaves TABLE-copies/SET/JOB.scp and TABLE/varied.scp.
each_copy() {
  local channel lists=("$1/background.scp")
  for channel in "${channels[@]}"; do
    one_set "$channel" "$1-copies" "${@:2}"
    lists+=("$1-copies/$channel.scp")
  done
  cat "${lists[@]}" | update "$1/varied.scp"
}

# features TABLE FRONT-END
features() {
  local extract=(extract-feats "--front-end=$2" "--sample-frequency=$sample_rate")
  each_set "$1" "${extract[@]}" scp:audio/SET/JOB.scp
  each_copy "$1" "${extract[@]}" scp:copies/SET/JOB.scp
}

# statistics TABLE UBM FEATURES: leave TABLE/POOL.ark, with the statistics of each segment, session and probe.
statistics() {
  local pool
  each_set "$1" acc-stats "$2/final.dubm" "scp:$3/SET/JOB.scp"
  each_copy "$1" acc-stats "$2/final.dubm" "scp:$3-copies/SET/JOB.scp"
  for pool in "${spectral_pools[@]}"; do
    step "log/$1.sum.$pool.log" sum-stats "data/$pool.pool" "scp:$1/$pool.scp" "ark:$1/$pool.ark"
  done
}
