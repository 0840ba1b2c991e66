"""What is timed. Each case is a shell command, in which `{name}` stands for an input.

An input is made, once, by the case or the entry of SOURCES that names it. `{table}` and `{file}` are the output, which
a timed run discards. `workspace.py` supplies the lists and counts that depend on the size.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Peer:
    """Another way to do a case's work; without a `command`, the case's own. `target` is the least ratio aimed at."""

    name: str
    command: str = ""
    target: float | None = None


@dataclass(frozen=True)
class Case:
    """`size` is the one at which the peers' targets hold, and `note` a command that describes a run's result."""

    name: str
    command: str
    peers: tuple[Peer, ...] = ()
    makes: str = ""
    size: str = "usual"
    threaded: bool = False
    streams: bool = True
    note: str = ""


def case(command: str, *peers: Peer, name: str = "", **details: object) -> Case:
    """Name a case after its tool, unless it has a name."""
    return Case(name or command.split()[0], command, peers, **details)  # type: ignore[arg-type]


def kaldi(target: float | None = None, command: str = "") -> Peer:
    return Peer("Kaldi", command, target)


def light(command: str, kaldi_command: str = "", makes: str = "") -> Case:
    """A streaming tool that does little arithmetic: no slower than Kaldi's, once start-up no longer counts."""
    return case(command, kaldi(1, kaldi_command), makes=makes, size="tenfold")


MFCC = "compute-mfcc-feats --sample-frequency=8000 --frame-length=20 --high-freq=3700 --num-ceps=7"
CHAIN = (
    f"{MFCC} {{wav}} ark:chain.ark && compute-vad --vad-energy-threshold=5.5 ark:chain.ark ark:chain.vad && "
    "apply-cmvn-sliding --center=true --cmn-window=300 ark:chain.ark ark:- | add-deltas-sdc ark:- ark:- | "
    "select-voiced-frames ark:- ark:chain.vad {table}"
)
PRODUCT = Peer("bare product", "{peers} product {ubm} {feats}")
NUMPY = "python3 -c 'import numpy'"

TARGETS = [
    case(
        "gmm-global-acc-stats {device} {ubm} {feats} {file}",
        *(kaldi(10), Peer("scikit-learn", "{peers} sklearn {ubm} {feats}", 2), PRODUCT),
        makes="accs",
        threaded=True,
    ),
    case(
        "gmm-global-init-from-feats {device} --num-gauss={gaussians} --num-iters=4 --num-frames={frames} {feats} init",
        kaldi(8),
        note="{peers} likelihood init {feats}",
        threaded=True,
        streams=False,
    ),
    case(
        "acc-stats {device} {ubm} {feats} {table}",
        kaldi(7, "gmm-global-get-post --n=20 {ubm} {feats} {table}"),
        makes="stats",
        threaded=True,
    ),
    case("gmm-gselect {device} --n=20 {ubm} {feats} {table}", kaldi(4), threaded=True),
    case("gmm-global-get-frame-likes {device} {ubm} {feats} {table}", kaldi(4), threaded=True),
    case(MFCC + " {wav} {table}", kaldi(2), threaded=True),
    case(MFCC + " --dither=0 {wav} {table}", kaldi(2), name="compute-mfcc-feats --dither=0", makes="mfcc"),
    case("extract-feats {wav} {table}", kaldi(2, CHAIN), makes="feats", threaded=True),
    case("compute-eer {labelled_scores}", kaldi(2), size="tenfold", streams=False),
    light("copy-feats {feats} {table}"),
    light("compute-vad {mfcc} {table}", makes="vad"),
    light("apply-cmvn-sliding --center=true --cmn-window=300 {mfcc} {table}"),
    light("add-deltas {mfcc} {table}"),
    light("compute-sdc {mfcc} {table}", "add-deltas-sdc {mfcc} {table}", makes="sdc"),
    light("select-voiced-frames {sdc} {vad} {table}"),
    light("subsample-feats --n=5 {feats} {table}"),
    case("copy-feats {one_utterance} {table}", Peer("import numpy", NUMPY, 1 / 1.5), name="start-up", size="fixed"),
    case("gmm-global-acc-stats --help", Peer("import numpy", NUMPY, 1), name="help", size="fixed"),
]

OTHERS = [
    case("augment-wav --speed=0.9 --snr=15 {wav} {table}", threaded=True),
    case("compute-lpcc-feats {wav} {table}", threaded=True),
    case("apply-rasta {mfcc} {table}"),
    case("warp-feats {mfcc} {table}", threaded=True),
    case("pool-feats {spk2utt} {feats} {table}"),
    case("inspect-ark {feats}"),
    case("diarize {wav} {file}", threaded=True),
    case("gmm-global-sum-accs {file} {accs} {accs} {accs} {accs}", kaldi(), size="fixed"),
    case("gmm-global-est {ubm} {accs} {file}", kaldi(), size="fixed"),
    case("gmm-global-info {ubm}", kaldi(), size="fixed"),
    case("sum-stats {spk2utt} {stats} {table}", makes="speaker_stats"),
    case("gmm-map-adapt {ubm} {stats} {table}"),
    case("gmm-score-llr {ubm} {models} {feats} {file}", threaded=True),
    case("score-llr {ubm} {models} {stats} {file}"),
    case("est-feature-map {ubm} {feats} {file}", makes="feature_map", streams=False),
    case("apply-feature-map {ubm} {feature_map} {feats} {table}", threaded=True),
    case("est-wccn-subspace {ubm} {stats} {utt2spk} {file}", makes="subspace", streams=False),
    case("score-wccn-llr {ubm} {subspace} {models} {stats} {file}"),
    case("compute-gsv {ubm} {stats} {table}", makes="gsv"),
    case("est-nap {gsv} {utt2spk} {file}", makes="nap", streams=False),
    case("apply-nap {nap} {gsv} {table}"),
    case("est-wccn {gsv} {utt2spk} {file}", makes="wccn", streams=False),
    case("apply-wccn {wccn} {gsv} {table}"),
    case("score-kernel {enrolled} {gsv} {file}"),
    case("est-lfa {ubm} {stats} {utt2spk} {file}", makes="lfa", streams=False),
    case("lfa-adapt --spk2utt={spk2utt} {ubm} {lfa} {stats} {table}"),
    case("score-lfa {ubm} {lfa} {models} {stats} {file}"),
    case("est-ivector-extractor {ubm} {stats} {file}", makes="extractor", streams=False),
    case("extract-ivectors {ubm} {extractor} {stats} {table}", makes="ivectors"),
    case("est-plda {ivectors} {utt2spk} {file}", makes="plda", streams=False),
    case("score-plda {plda} {enrolled_ivectors} {ivectors} {file}"),
    case("compute-glds --degree=2 {feats} {table}", threaded=True),
    case("compute-mllr {ubm} {stats} {table}", makes="mllr"),
    case("est-vector-norm {mllr} {file}", makes="vector_norm", streams=False),
    case("apply-vector-norm {vector_norm} {mllr} {table}"),
    case("est-svm {gsv} {enrolled} {file}", makes="svms", streams=False),
    case("score-svm {svms} {gsv} {file}"),
    case("gmm-tokenize {ubm} {feats} {file}", threaded=True),
    case("count-ngrams {text} {table}", makes="counts"),
    case("sum-counts {spk2utt} {counts} {table}", makes="speaker_counts"),
    case("est-ngram {counts} {file}", makes="ngram", streams=False),
    case("score-ngram {ngram} {speaker_counts} {counts} {file}"),
    case("ngrams-to-vectors {ngram} {counts} {table}"),
    case("est-tree {counts} {file}", makes="tree", streams=False),
    case("adapt-tree {tree} {speaker_counts} {table}", makes="trees", size="fixed"),
    case("score-tree {tree} {trees} {counts} {file}"),
    case("tnorm {scores} {file}", streams=False),
    case("ztnorm {impostor_scores} {cohort_scores} {cohort_impostor_scores} {scores} {file}", streams=False),
    case("est-fusion {trials} {scores} {file}", makes="fusion", streams=False),
    case("apply-fusion {fusion} {scores} {file}", streams=False),
    case("compute-dcf --trials={trials} {scores}", streams=False),
    case("compute-cllr --trials={trials} {scores}", streams=False),
    case("compute-cavg --trials={trials} {scores}", streams=False),
    case("plot-det --trials={trials} {scores} det.png", streams=False),
]


def at_scale(name: str, command: str, **details: object) -> Case:
    return case(command, name=name, size="fixed", **details)


SCALE = [
    at_scale(
        "acc-stats, 1,800 five-minute sessions",
        "pool-feats {sessions} {feats} ark:- | acc-stats {device} {ubm} ark:- {table}",
    ),
    at_scale(
        "sum-stats and gmm-map-adapt, 1,800 sessions",
        "sum-stats {lang2session} {s1800} ark:- | gmm-map-adapt {ubm1024} ark:- {table}",
        makes="languages",
    ),
    at_scale(
        "est-wccn-subspace, 1,800 sessions",
        "est-wccn-subspace {ubm1024} {s1800} {session2lang} {file}",
        makes="subspace1800",
    ),
    at_scale(
        "score-wccn-llr, 12 models x 1,800 tests", "score-wccn-llr {ubm1024} {subspace1800} {languages} {s1800} {file}"
    ),
    at_scale("est-wccn-subspace, 18,000 sessions", "est-wccn-subspace {ubm1024} {s18000} {session2lang} {file}"),
    at_scale("score-llr, 1,000 x 10,000", "score-llr {ubm1024} {m1000} 'scp:head -10000 {s18000.script} |' {file}"),
    at_scale(
        "score-wccn-llr, 1,000 x 10,000",
        "score-wccn-llr {ubm1024} {subspace1800} {m1000} 'scp:head -10000 {s18000.script} |' {file}",
    ),
    at_scale(
        "score-kernel, 1,000 x 10,000",
        "compute-gsv {ubm1024} 'scp:head -10000 {s18000.script} |' ark:- | score-kernel {v1000} ark:- {file}",
    ),
    at_scale("compute-gsv, 2,048 Gaussians", "compute-gsv {ubm2048} {s2048} {table}", makes="gsv2048"),
    at_scale("est-nap, 2,048 Gaussians", "est-nap --rank=64 {gsv2048} {session2spk} {file}"),
    at_scale("est-svm, 2,048 Gaussians", "est-svm {gsv2048} {v2048} {file}"),
    at_scale("est-lfa, 2,048 Gaussians", "est-lfa {ubm2048} {s2048} {session2spk} {file}", makes="lfa2048"),
    at_scale(
        "lfa-adapt, 2,048 Gaussians",
        "lfa-adapt --spk2utt={spk2session} {ubm2048} {lfa2048} {s2048} {table}",
        makes="m2048",
    ),
    at_scale("score-lfa, 2,048 Gaussians", "score-lfa {ubm2048} {lfa2048} {m2048} {s2048} {file}"),
]

GROUPS = {"targets": TARGETS, "others": OTHERS, "scale": SCALE}

SCORE_LINE = "'{{model}} {{test}} {{score}}'"
SOURCES = {
    "wav": "{generate} wav {table} {utterances} {audio}",
    "ubm": "gmm-global-init-from-feats --num-gauss={gaussians} --num-iters=4 --num-frames={frames} {feats} {file}",
    "one_utterance": "head -1 {feats.script} | copy-feats scp:- {table}",
    "models": "gmm-map-adapt {ubm} {speaker_stats} {table}",
    "enrolled": "compute-gsv {ubm} {speaker_stats} {table}",
    "enrolled_ivectors": "extract-ivectors {ubm} {extractor} {speaker_stats} {table}",
    "text": "{generate} text {file} {utterances}",
    "labelled_scores": "{generate} scores {file} {tests} '{{score}} {{label}}'",
    "trials": "{generate} scores {file} {tests} '{{model}} {{test}} {{label}}'",
    "scores": "{generate} scores {file} {tests} " + SCORE_LINE,
    "cohort_scores": "{generate} scores {file} {tests} " + SCORE_LINE + " cohort",
    "impostor_scores": "{generate} scores {file} 200 " + SCORE_LINE + " m impostor",
    "cohort_impostor_scores": "{generate} scores {file} 200 " + SCORE_LINE + " cohort impostor",
    "ubm1024": "{generate} ubm {file} 1024 56",
    "s18000": "{generate} sessions {table} {ubm1024} 18000 12",
    "s1800": "{generate} sessions {table} {ubm1024} 1800 12",
    "m1000": "head -1000 {s1800.script} | gmm-map-adapt {ubm1024} scp:- {table}",
    "v1000": "head -1000 {s1800.script} | compute-gsv {ubm1024} scp:- {table}",
    "ubm2048": "{generate} ubm {file} 2048 38",
    "s2048": "{generate} sessions {table} {ubm2048} 1800 300",
    "v2048": "{generate} sessions ark:- {ubm2048} 300 300 2 | compute-gsv {ubm2048} ark:- {table}",
}
"""The inputs that no case makes."""

PER_UTTERANCE = {"wav", "mfcc", "vad", "sdc", "feats", "stats", "gsv", "ivectors", "mllr", "counts"}
"""Tables that are made at the usual size, and cut short or repeated under new keys for the others."""
