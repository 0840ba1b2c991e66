import importlib.util
import subprocess

import numpy as np

from lidtools.io.scores import read_scores, read_trials
from lidtools.scores.metrics import eer


def test_the_language_recipe_decodes_and_fuses(root, corpora, need, tmp_path):
    need(importlib.util.find_spec("pocketsphinx"), "install the extra 'tokens'")
    flags = ["--num-gauss=8", "--rank=2", "--ranks=", "--calibrate=false", "--nj=2", "--stop-stage=4"]
    command = [root / "egs/lid12/run.sh", f"--corpora={corpora}", f"--work={tmp_path}", "--systems=fusion", *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    trials = read_trials(f"{tmp_path}/trials/eval_3s")
    acoustic, phonotactic, fused = (
        read_scores(f"{tmp_path}/scores/{system}/eval_3s").lookup(trials)
        for system in ("wccn-llr", "phonotactic", "fusion")
    )
    assert eer(phonotactic, trials.is_target) < 0.25
    np.testing.assert_allclose(fused, (acoustic + phonotactic) / 2, rtol=1e-4, atol=1e-4)
