import shlex

import pytest


@pytest.fixture(params=["run.py", "slurm.py"])
def launcher(request, root):
    cluster = f"SLURM_CONF={request.getfixturevalue('slurm')} " if request.param == "slurm.py" else ""
    return cluster + shlex.quote(str(root / "utils" / request.param))


def test_jobs_get_their_number_their_log_and_their_words_as_text(launcher, shell, tmp_path):
    text = "a  b;$(touch hit) `touch hit` * \"'"
    shell(rf"{launcher} --max-jobs-run 2 JOB=1:3 'my log/x.JOB.log' echo JOB {shlex.quote(text)} \| tee out.JOB")
    for job in (1, 2, 3):
        assert (tmp_path / f"out.{job}").read_text() == f"{job} {text}\n"
        assert f"\n{job} {text}\n" in (tmp_path / f"my log/x.{job}.log").read_text()
    assert not (tmp_path / "hit").exists()


def test_a_failure_in_any_stage_is_reported_by_log_and_status(launcher, shell):
    result = shell(
        rf"{launcher} JOB=1:2 log/x.JOB.log bash -c 'echo ERROR why >&2; exit $((JOB == 2 ? 7 : 0))' \| cat", status=1
    )
    assert "exit status 7" in result.stderr and "log/x.2.log" in result.stderr and "ERROR why" in result.stderr
    assert "1 of 2 jobs failed" in result.stderr and "x.1.log" not in result.stderr


def test_a_job_that_slurm_cancels_is_a_failure(slurm, shell, root):
    command = "bash -c 'scancel $SLURM_JOB_ID; sleep 60'"
    assert "log/x.log" in shell(f"SLURM_CONF={slurm} {root}/utils/slurm.py log/x.log {command}", status=1).stderr


@pytest.mark.parametrize(("jobs", "threads"), [(1, "4"), (2, "2"), (6, "1")])
def test_local_jobs_share_the_cores(shell, root, tmp_path, jobs, threads):
    shell(rf"OMP_NUM_THREADS=4 {root}/utils/run.py --mem 4G JOB=1:{jobs} x.JOB.log printenv OMP_NUM_THREADS \> JOB.out")
    assert (tmp_path / "1.out").read_text().strip() == threads


def test_a_step_is_redone_only_when_its_command_or_files_change(shell, root, tmp_path):
    def runs(flag=""):
        command = rf"cat {flag} in.scp \> out \&\& echo \>\> count"
        shell(f"{root}/utils/once.py {root}/utils/run.py -- log/x.log {command}")
        return len((tmp_path / "count").read_text())

    (tmp_path / "in.scp").write_text("key my data.ark:12\n")
    (tmp_path / "my data.ark").write_text("1")
    assert [runs(), runs(), runs("-u"), runs("-u")] == [1, 1, 2, 2]
    (tmp_path / "my data.ark").write_text("22")
    assert runs("-u") == 3
    (tmp_path / "out").unlink()
    assert [runs("-u"), runs("-u")] == [4, 4]


def test_a_step_is_redone_when_its_input_changed_while_it_ran(shell, root, tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "input").write_text("old")
    (tmp_path / "job.sh").write_text('cp "$1" out; echo >>count; grep -q newer "$1" || printf newer >"$1"')
    for _ in range(3):
        shell(f"cd work && {root}/utils/once.py {root}/utils/run.py -- x.log bash ../job.sh {tmp_path}/input out")
    assert [(tmp_path / "work" / name).read_text() for name in ("out", "count")] == ["newer", "\n\n"]


def test_script_options_stay_text_and_help_shows_the_defaults(shell, root, tmp_path):
    (tmp_path / "x.sh").write_text(
        f"#!/bin/bash\n# Show a name.\n. {root}/utils/common.sh\nname_2=nobody  # Whom to show.\n"
        'parse_options "$@"\necho "$name_2"\n'
    )
    assert shell("bash x.sh --name-2 '$(false) a=b'").stdout == "$(false) a=b\n"
    assert "Whom to show. (default: nobody)" in shell("bash x.sh --help").stdout
    assert "unknown option --utils" in shell("bash x.sh --utils=x", status=1).stderr


def test_a_step_is_redone_when_audio_behind_a_command_changes(shell, root, tmp_path):
    (tmp_path / "it's here/data").mkdir(parents=True)
    (tmp_path / "it's here/data/wav.scp").write_text('key sox "my call.sph" -t wav -|\n')
    shell("""cd "it's here" && split-data data ../split""")
    runs = []
    for audio in ("1", None, "22"):
        if audio:
            (tmp_path / "it's here/my call.sph").write_text(audio)
        shell(rf"{root}/utils/once.py {root}/utils/run.py -- log/x.log ls split/1 \&\& echo \>\> count")
        runs.append(len((tmp_path / "count").read_text()))
    assert runs == [1, 1, 2]


@pytest.fixture
def experiment(shell, root, tmp_path):
    """experiment(body, flags): run a script that enters the folder `work`."""

    def run(body, flags="", status=0):
        options = "".join(f"{line}  # Help.\n" for line in ("work=work", "conf=", "nj=1", "cmd=run.py"))
        head = f'#!/bin/bash\n. {root}/utils/common.sh\n{options}parse_options "$@"\nenter_work\n'
        (tmp_path / "x.sh").write_text(head + body)
        return shell(f"bash x.sh {flags}", status=status)

    return run


def test_steps_mean_the_same_under_a_launcher_that_expands_words(experiment, tmp_path):
    """The stand-in treats a command as Kaldi's run.pl and queue.pl do: double quotes round a word with a space."""
    (tmp_path / "site").mkdir()
    (tmp_path / "site/queue.conf").touch()
    (tmp_path / "site/queue.pl").write_text(
        '#!/bin/bash\n[[ -f $2 ]] || exit 1\nfor word in "${@:5}"; do\n'
        """  if [[ $word == *' '* ]]; then line+=" \\"$word\\""; else line+=" $word"; fi\ndone\n"""
        'bash -c "${line//JOB/1}" && bash -c "${line//JOB/2}"\n'
    )
    (tmp_path / "site/queue.pl").chmod(0o755)
    flags = "--cmd 'site/queue.pl --config site/queue.conf'"
    experiment(r"step JOB=1:2 log/x.JOB.log echo a JOB \| awk '{print $2, $1}' \> out.JOB", flags)
    assert [(tmp_path / f"work/out.{job}").read_text() for job in (1, 2)] == ["1 a\n", "2 a\n"]
    experiment(r"step JOB=1:2 log/y.JOB.log false \| cat", flags, status=1)


def test_no_setting_is_passed_over_silently(experiment, tmp_path):
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/echo.conf").write_text("--num_iters=5\n# --seed=1\n")
    messages = experiment("step log/x.log echo --num-iters=20 --seed=2 --num=3", "--conf conf").stderr
    assert messages.count("WARNING") == 1 and "--num-iters of echo.conf" in messages
    (tmp_path / "conf/extract_feats.conf").touch()
    assert "extract_feats.conf is named after no tool" in experiment("", "--conf conf", status=1).stderr


def test_stopping_a_step_stops_its_job_without_a_traceback(shell, root, tmp_path):
    step = f"{root}/utils/once.py {root}/utils/run.py -- x.log bash -c 'echo $$ >pid; exec sleep 60'"
    shell(f"{step} & until [ -s pid ]; do sleep 0.05; done; kill $!; wait $!", status=143)
    shell("timeout 20 bash -c 'while ps -o stat= -p $(<pid) | grep -qv Z; do sleep 0.05; done'")
