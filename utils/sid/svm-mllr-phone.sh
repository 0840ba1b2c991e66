# shellcheck shell=bash disable=SC2154,SC2034
# The slides' SVM-MLLR with a recogniser: a transform for each class of aligned phones, rank-normalised, with NAP.
need _words _svm
update phone-stats/classes <<'END'
obstruents B D G P T K CH JH V DH Z ZH F TH S SH HH
nasals M N NG
high IY IH EY Y UW UH W
low AA AE AH AO AW AY EH OW OY L R ER
END
for set in "${sets[@]}"; do
  mkdir -p "phone-stats/$set"
  # shellcheck disable=SC2016  # awk's own fields.
  step "JOB=1:${jobs[$set]}" "log/phone-stats.$set.JOB.log" \
    awk 'NR == FNR {aligned[$1]; next} $1 in aligned' "tokens/$set.phones.ctm" "audio/$set/JOB.scp" \| \
    extract-feats --allow-empty --front-end=sid "--sample-frequency=$sample_rate" --drop-unvoiced=false scp:- ark:- \| \
    acc-class-stats --allow-empty ubm/final.dubm phone-stats/classes "tokens/$set.phones.ctm" ark:- \
    "ark,scp:phone-stats/$set/JOB.ark,phone-stats/$set/JOB.scp"
  gather "phone-stats/$set/JOB.scp" "phone-stats/$set.scp" "${jobs[$set]}"
done
index_pools phone-stats

for pool in "${pools[@]}"; do
  step "log/svm-mllr-phone.$pool.log" sum-stats "tokens/$pool.pool" "scp:phone-stats/$pool.scp" ark:- \| \
    compute-mllr ubm/final.dubm ark:- "ark:vectors/mllr-phone.$pool.ark"
done
step log/svm-mllr-phone.norm.log \
  est-vector-norm --method=rank ark:vectors/mllr-phone.background.ark models/svm-mllr-phone.norm
for pool in "${pools[@]}"; do
  step "log/svm-mllr-phone.rank.$pool.log" apply-vector-norm models/svm-mllr-phone.norm \
    "ark:vectors/mllr-phone.$pool.ark" "ark:vectors/svm-mllr-phone.$pool.ark"
done
train_nap svm-mllr-phone background
score_svms svm-mllr-phone "$nap_rank" raw/svm-mllr-phone
finish svm-mllr-phone ztnorm
uses[svm-mllr-phone]="decode mfcc ubm phone-stats"
