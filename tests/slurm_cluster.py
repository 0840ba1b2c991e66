"""A one-node Slurm that lives for the tests that use it."""

import getpass
import os
import shutil
import socket
import subprocess
import time

import pytest

CONFIG = """\
ClusterName=lidtools
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=test Nodes={host} Default=YES State=UP
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, log):
    for _ in range(600):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail(f"Slurm did not start:\n{log.read_text()}")


@pytest.fixture(scope="session")
def slurm(tmp_path_factory, need):
    """The path of the running cluster's slurm.conf."""
    programs = {
        name: shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
        for name in ("munged", "slurmctld", "slurmd", "sbatch")
    }
    need(
        all(programs.values()) and os.geteuid() == 0, "needs root, and the packages slurmctld, slurmd and slurm-client"
    )
    folder = tmp_path_factory.mktemp("slurm")
    host, ports = socket.gethostname().partition(".")[0], (free_port(), free_port())
    (folder / "slurm.conf").write_text(CONFIG.format(host=host, ports=ports, user=getpass.getuser(), folder=folder))
    (folder / "munge.key").write_bytes(os.urandom(128))
    env = os.environ | {"SLURM_CONF": str(folder / "slurm.conf")}
    munge_files = [
        f"--{name}={folder}/munge.{name.removesuffix('-file')}"
        for name in ("socket", "key-file", "pid-file", "seed-file")
    ]

    def is_idle():
        return subprocess.run(["sinfo", "-h", "-o", "%t"], env=env, capture_output=True).stdout.strip() == b"idle"

    daemons = []
    with (folder / "log").open("w") as log:
        try:
            for name, *flags in (
                ["munged", "--foreground", "--force", *munge_files],
                ["slurmctld", "-D"],
                ["slurmd", "-D"],
            ):
                daemons.append(subprocess.Popen([programs[name], *flags], env=env, stdout=log, stderr=log))
                wait_for((folder / "munge.socket").exists, folder / "log")
            wait_for(is_idle, folder / "log")
            yield env["SLURM_CONF"]
        finally:
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait(timeout=60)
