import numpy as np

from lidtools.systems.calibration import fit_calibration, fit_speaker_calibration, posteriors


def test_language_calibration_finds_the_true_likelihoods_at_every_duration():
    rng = np.random.default_rng(0)
    truth, seconds = rng.integers(4, size=8000), rng.choice([1.0, 3.0, 30.0], 8000)
    distance = 3 * np.sqrt(seconds / (seconds + 8))
    scores = rng.normal(size=(4, 8000)) + distance * (np.arange(4)[:, None] == truth)
    fitted = fit_calibration(scores / 7, seconds, truth, sessions=8000)
    found = posteriors(fitted.log_likelihoods(scores / 7, seconds))
    np.testing.assert_allclose(found, posteriors(distance * scores), atol=0.04)


def test_few_sessions_or_inverted_scores_give_no_confidence():
    truth, seconds = np.repeat([0, 1], 50), np.full(100, 5.0)
    scores = np.eye(2)[:, truth]
    claims = [
        posteriors(fit_calibration(values, seconds, truth, sessions).log_likelihoods(values, seconds)).max()
        for values, sessions in [(-scores, 100), (scores, 4), (scores, 100)]
    ]
    assert claims[0] == 0.5 and claims[1] < 0.96 and claims[2] > 0.99


def test_speaker_calibration_finds_the_true_llr():
    rng = np.random.default_rng(0)
    first, second = rng.choice([2.0, 10.0, 60.0], (2, 40000))
    distance, is_target = 4 * np.sqrt(first / (first + 4) * second / (second + 4)), rng.random(40000) < 0.3
    scores = rng.normal(size=40000) + distance * is_target
    found = fit_speaker_calibration(scores, first, second, is_target, speakers=5000).llrs(scores, first, second)
    np.testing.assert_allclose(found, distance * scores - distance**2 / 2, rtol=0.05, atol=0.1)
