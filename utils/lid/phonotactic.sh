# shellcheck shell=bash disable=SC2154
# The paper's phonotactic system, a binary tree on phone lattices, with an n-gram LLR and an SVM beside it. Each has a
# row, and `phonotactic` is their mean after T-norm. The row phonotactic-gmm is the SVM on GMM tokens, for comparison.
# shellcheck source=utils/recognise.sh
. "$utils/recognise.sh"
mkdir -p counts vectors

# token_svm NAME COUNTS: leave raw/NAME from counts/COUNTS.{train,segments}.ark and the model models/COUNTS.ngram.
token_svm() {
  local expand=(ngrams-to-vectors --power=0.5 --length-norm "models/$2.ngram")
  step "log/$1.train.log" "${expand[@]}" "ark:counts/$2.train.ark" "ark:vectors/$2.ark" \&\& \
    est-svm --spk2utt=data/train/lang2utt "ark:vectors/$2.ark" "ark:vectors/$2.ark" "models/$1"
  step "log/$1.score.log" "${expand[@]}" "ark:counts/$2.segments.ark" ark:- \| score-svm "models/$1" ark:- "raw/$1"
}

# pool_counts COUNTS: add up the counts of each language and of each test, and estimate the background model.
pool_counts() {
  step "log/counts.$1.languages.log" \
    sum-counts data/train/lang2utt "ark:counts/$1.train.ark" "ark:counts/$1.languages.ark" \&\& \
    est-ngram "ark:counts/$1.languages.ark" "models/$1.ngram"
  step "log/counts.$1.segments.log" sum-counts data/test/seg2utt "ark:counts/$1.test.ark" "ark:counts/$1.segments.ark"
}

for set in train test; do
  recognise "$set" phones
  # The lattices' language model is English, so it gets little weight.
  step "log/counts.phones.$set.log" \
    count-ngrams --format=kaldi --lm-scale=0.2 "ark:tokens/$set.lat" "ark:counts/phones.$set.ark"
  step "log/counts.gmm.$set.log" \
    gmm-tokenize ubm/final.dubm "scp:feats/$set.scp" - \| count-ngrams --order=2 - "ark:counts/gmm.$set.ark"
done
pool_counts phones
pool_counts gmm

step log/phonotactic-tree.train.log est-tree ark:counts/phones.languages.ark models/phones.tree
step log/phonotactic-tree.score.log adapt-tree models/phones.tree ark:counts/phones.languages.ark ark:- \| \
  score-tree models/phones.tree ark:- ark:counts/phones.segments.ark raw/phonotactic-tree
step log/phonotactic-ngram.score.log \
  score-ngram models/phones.ngram ark:counts/phones.languages.ark ark:counts/phones.segments.ark raw/phonotactic-ngram
token_svm phonotactic-svm phones
token_svm phonotactic-gmm gmm

for name in phonotactic-{tree,ngram,svm,gmm}; do
  step "log/tnorm.$name.log" tnorm "raw/$name" "raw/$name.tnorm"
  publish "$name" "raw/$name.tnorm"
done
step log/phonotactic.log fuse-scores raw/phonotactic-{tree,ngram,svm}.tnorm - \| tnorm - raw/phonotactic.tnorm
publish phonotactic raw/phonotactic.tnorm
