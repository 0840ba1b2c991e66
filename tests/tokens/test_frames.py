import numpy as np
import pytest

from lidtools.errors import InputError
from lidtools.gmm.kernel import Kernel
from lidtools.gmm.model import DiagGmm
from lidtools.tokens.frames import class_stats, gmm_tokens
from lidtools.tokens.lattice import TimedToken

KERNEL = Kernel(DiagGmm(np.array([0.5, 0.5]), np.array([[-10.0], [10.0]]), np.ones((2, 1))))
FRAMES = np.array([[-9], [-11], [9], [10], [-8], [12], [11], [-10]], dtype=np.float32)


def test_a_run_of_one_gaussian_is_one_token():
    assert gmm_tokens(KERNEL, FRAMES).tolist() == [0, 1, 0, 1, 0]


def test_each_class_gets_its_own_frames():
    phones = [TimedToken("SIL", 0, 0.02), TimedToken("AA", 0.02, 0.03), TimedToken("S", 0.06, 0.04)]
    stats = class_stats(KERNEL, FRAMES, phones, {"S": 0, "AA": 1, "M": 2}, 0.01)
    assert stats == pytest.approx(np.array([[1, -10], [1, 11], [1, -8], [2, 19], [0, 0], [0, 0]]), abs=1e-4)


def test_features_that_lost_frames_are_refused():
    with pytest.raises(InputError, match="no frame dropped"):
        class_stats(KERNEL, FRAMES, [TimedToken("AA", 0, 0.5)], {"AA": 0}, 0.01)
