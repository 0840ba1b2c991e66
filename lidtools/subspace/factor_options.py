"""Settings of the latent factor models: session compensation and i-vectors."""

from dataclasses import dataclass

from lidtools.options import Options, option


@dataclass(frozen=True)
class LfaOptions(Options):
    """How the session subspace is estimated."""

    rank: int = option(32, "Number of session factors; lowered to what the data holds.", minimum=0)
    num_iters: int = option(2, "EM iterations after kernel PCA; 0 keeps the PCA loadings.", minimum=0)
    relevance: float = option(16.0, "Relevance factor of the class offset, kept for enrolment.", above=0)


@dataclass(frozen=True)
class LfaScoreOptions(Options):
    """How a test is scored against session-free models."""

    scoring: str = option(
        "linear",
        "linear: remove the session once, under the UBM; integrated: integrate it out under each model.",
        choices=("linear", "integrated"),
    )


@dataclass(frozen=True)
class IvectorOptions(Options):
    """How the total variability matrix is estimated."""

    ivector_dim: int = option(200, "Dimension of the i-vectors.", minimum=1, maximum=2000)
    num_iters: int = option(5, "EM iterations.", minimum=1)
    seed: int = option(0, "Seed of the random starting point.", minimum=0)
