import numpy as np
import pytest
from scipy.spatial.distance import cdist

from lidtools.errors import InputError
from lidtools.gmm.model import DiagGmm
from lidtools.vectors.gsv import compute_gsv
from lidtools.vectors.gsv_options import GsvOptions
from lidtools.vectors.kernel import KernelScorer, class_means

RNG = np.random.default_rng(0)
MODELS, TESTS = RNG.normal(size=(3, 5)), RNG.normal(size=(4, 5))


@pytest.mark.parametrize("subtract_ubm", [False, True])
def test_the_inner_product_is_equation_1(subtract_ubm):
    rng = np.random.default_rng(0)
    ubm = DiagGmm([0.2, 0.8], rng.normal(size=(2, 3)), rng.uniform(0.5, 2, (2, 3)))
    stats = rng.uniform(1, 30, (2, 2, 4))
    a, b = (stats[..., 1:] + 16 * ubm.means) / (stats[..., :1] + 16) - subtract_ubm * ubm.means
    expected = sum(ubm.weights[c] * a[c] @ np.diag(1 / ubm.variances[c]) @ b[c] for c in range(2))
    assert np.dot(*compute_gsv(ubm, stats, GsvOptions(subtract_ubm=subtract_ubm))) == pytest.approx(expected, rel=1e-5)


def test_the_centre_weighs_every_class_alike():
    means = class_means([("b", np.array([0.0])), ("a", np.array([10.0])), ("b", np.array([4.0]))])
    assert {name: mean.tolist() for name, mean in means.items()} == {"b": [2], "a": [10]}
    assert KernelScorer(np.stack(list(means.values())))(np.array([[7.0]])).tolist() == [[-4], [4]]


def test_cosines_about_a_background_mean():
    centre = np.arange(5.0)
    scores = KernelScorer(MODELS, centre, cosine=True)(np.vstack([TESTS, centre]))
    np.testing.assert_allclose(scores[:, :4], 1 - cdist(MODELS - centre, TESTS - centre, "cosine"), atol=1e-6)
    assert not scores[:, 4].any()


def test_one_model_needs_a_background():
    with pytest.raises(InputError, match="background"):
        KernelScorer(MODELS[:1])
