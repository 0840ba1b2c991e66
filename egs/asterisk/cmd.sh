# shellcheck shell=bash
# The job launcher, unless --cmd names another. On a cluster: "slurm.py --partition cpu --mem 4G".
export train_cmd=run.py
