#!/usr/bin/env bash
# The quick start: tell five languages apart in Asterisk's telephone prompts, through handsets that training never saw.
# Any other option, such as --systems or --rank, goes to utils/run_lid.sh: see its --help.
#
# e.g.: egs/asterisk/run.sh --work exp/asterisk
here=$(dirname "$0")
# shellcheck source=egs/asterisk/path.sh
. "$here/path.sh"
# shellcheck source=egs/asterisk/cmd.sh
. "$here/cmd.sh"

corpora=  # Folder with the prompts in en/, es/, fr/, it/ and ru/. Any that it lacks are fetched. By default WORK/prompts.
work=$here/work  # Folder for all that is made.
conf=  # Folder of TOOL.conf files, each given to every call of its tool.
nj=$(cores)  # Jobs side by side.
cmd=$train_cmd  # Job launcher.
parse_options --forward "$@"
languages=(en es fr it ru)
here=$(absolute "$here") work=$(absolute "$work") corpora=$(absolute "${corpora:-$work/prompts}")

also=calls claim_work "$corpora"
"$here/local/download.sh" "$corpora" "${languages[@]}"

# call_through SET FIRST: make the data directory corpus/SET, in which each call has passed through noise and one of the
# 100 handsets numbered from FIRST.
call_through() {
  make-data-dir "calls/$1" "calls/$1.data"
  update "corpus/$1/utt2lang" <"calls/$1.data/utt2lang"
  step "log/handsets.$1.log" augment-wav --snr=10 --num-handsets=100 "--first-handset=$2" "scp:calls/$1.data/wav.scp" \
    "ark,scp:calls/$1.ark,calls/$1.scp"
  awk '{print $1, ENVIRON["PWD"] "/" $2}' "calls/$1.scp" | update "corpus/$1/wav.scp"
}

(
  enter_work
  say "Joining the prompts into calls, and passing them through simulated handsets"
  step log/calls.log python3 "$here/local/make_calls.py" "$corpora" calls "${languages[@]}"
  call_through train 0
  call_through test 100
  for length in 3s 10s; do
    awk -v "part=-$length-" 'index($1, part) {print $1, $1}' corpus/test/utt2lang |
      update "corpus/test/eval_$length.seg2utt"
  done
)

run_lid.sh --train "$work/corpus/train" --test "$work/corpus/test" --work "$work" --nj "$nj" --cmd "$cmd" \
  --conf "$conf" --num-gauss 64 --ranks= "${forwarded[@]}"

enter_work
mkdir -p examples
say "Training a model to keep: lidtools train-lid corpus/train models/asterisk (in $work)"
step log/train-lid.log lidtools train-lid corpus/train models/asterisk

say "Identifying a test call in each language: lidtools identify models/asterisk examples"
grep -- '-10s-000 ' calls/test.scp | update examples.in.scp
for language in "${languages[@]}"; do echo "$language-10s-000 examples/$language.wav"; done | update examples.out.scp
step log/examples.log augment-wav scp:examples.in.scp scp:examples.out.scp
lidtools identify models/asterisk examples
