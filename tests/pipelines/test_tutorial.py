import re


def test_the_tutorial_runs_as_written(root, language_folders, shell, tmp_path):
    blocks = re.findall(r"```bash\n(.*?)```", (root / "docs/tutorial.md").read_text(), re.DOTALL)
    shell("\n".join(blocks))
    for system in ("baseline", "wccn-llr"):
        assert float(shell(f"compute-eer --trials=trials {system}.scores").stdout) < 15
    assert "wccn-llr" in (tmp_path / "report.html").read_text()
