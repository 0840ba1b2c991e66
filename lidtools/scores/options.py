"""Settings of metrics, normalisation and fusion."""

from dataclasses import dataclass

from lidtools.options import Options, option


def target_prior() -> float:
    """Declare the `p_target` field."""
    return option(0.01, "Prior probability of a target trial.", minimum=1e-9, maximum=1 - 1e-9)


@dataclass(frozen=True)
class CostOptions(Options):
    """The defaults are those of NIST SRE 2006."""

    p_target: float = target_prior()
    c_miss: float = option(10.0, "Cost of a miss.", minimum=1e-9, maximum=1e9)
    c_fa: float = option(1.0, "Cost of a false alarm.", minimum=1e-9, maximum=1e9)
    normalize: bool = option(False, "Divide costs by that of the better of always accepting and always rejecting.")


@dataclass(frozen=True)
class CavgOptions(Options):
    """The defaults are those of NIST LRE 2007."""

    threshold: float = option(0.0, "Accept a language whose score is above this; 0 suits detection LLRs.")
    p_out_of_set: float = option(0.2, "Prior of out-of-set speech in the open-set cost.", above=0, maximum=0.5)


@dataclass(frozen=True)
class BootstrapOptions(Options):
    replicates: int = option(1000, "Bootstrap draws of the speakers.", minimum=20, maximum=100_000)
    confidence: float = option(0.95, "Coverage of an interval.", above=0, maximum=1)
    seed: int = option(0, "Seed of the draws.", minimum=0)


@dataclass(frozen=True)
class SnormOptions(Options):
    top_n: int = option(0, "Adaptive S-norm: use each side's N highest cohort scores; 0 uses all.", minimum=0)


@dataclass(frozen=True)
class AtnormOptions(Options):
    cohort_size: int = option(55, "Cohort models kept for each target model.", minimum=1)


def fusion_method(default: str) -> str:
    """Declare the `method` field."""
    return option(
        default,
        "equal: the mean of the scores; logistic: prior-weighted logistic regression; "
        "multiclass: for languages, giving detection LLRs.",
        choices=("equal", "logistic", "multiclass"),
    )


@dataclass(frozen=True)
class FusionOptions(Options):
    method: str = fusion_method("logistic")
    prior: float = option(
        0.0917,
        "Target prior at which the logistic method is trained; the default matches the SRE 2006 costs.",
        minimum=1e-6,
        maximum=1 - 1e-6,
    )
    ridge: float = option(
        0.05, "Penalty on the weights of standardised scores. It fades as the trials grow in number.", minimum=1e-6
    )


@dataclass(frozen=True)
class FoldOptions(Options):
    folds: int = option(10, "Groups of speakers in cross-validation.", minimum=3, maximum=100)
    seed: int = option(0, "Seed of the deal of speakers into folds.", minimum=0)
