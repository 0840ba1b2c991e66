"""Print the size of a diagonal GMM.

e.g.: gmm-global-info ubm.mdl
"""

from lidtools.cli.arguments import Gmm


def run(model: Gmm) -> None:
    print(f"number of gaussians {model.num_gauss}\nfeature dimension {model.dim}")
