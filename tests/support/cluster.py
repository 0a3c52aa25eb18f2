"""A real SLURM of two nodes on this machine, cut off from every network but its own loopback."""

import os
import shutil
import socket
import stat
import subprocess
from contextlib import ExitStack, contextmanager, suppress

from support.project import wait_until

_CLIENTS = (
    "sbatch",
    "srun",
    "squeue",
    "sinfo",
    "scancel",
    "scontrol",
    "sacct",
    "sacctmgr",
    "sshare",
)


def why_unavailable():
    if os.geteuid() != 0:
        return "starting SLURM needs root"
    missing = [it for it in ("slurmctld", "slurmd", "munged", "ip") if not shutil.which(it)]
    return f"SLURM is not installed: no {', '.join(missing)}" if missing else ""


def _write_settings(folder):
    host = socket.gethostname().split(".")[0]
    node = f"NodeHostname={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=40000"
    settings = {
        "ClusterName": "test",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "SlurmUser": "root",
        "AuthInfo": f"socket={folder}/munge.socket",
        "StateSaveLocation": folder / "state",
        "SlurmdSpoolDir": folder / "spool-%n",
        "SlurmctldPidFile": folder / "controller.pid",
        "SlurmdPidFile": folder / "%n.pid",
        "ProctrackType": "proctrack/linuxproc",
        "TaskPlugin": "task/none",
        "MpiDefault": "none",
        "MailProg": "/bin/true",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_Core_Memory",
        "SlurmdParameters": "config_overrides",  # the nodes claim more than the machine has
        "SchedulerParameters": "batch_sched_delay=0,sched_interval=1",
        "KillWait": 15,
        "MinJobAge": 3600,
        "GresTypes": "gpu",
    }
    lines = [
        *(f"{key}={value}" for key, value in settings.items()),
        f"NodeName=plain {node} Port=7001",
        f"NodeName=accelerated {node} Port=7002 Gres=gpu:mock:2",
        "PartitionName=cpu Nodes=plain Default=YES",
        "PartitionName=gpu Nodes=accelerated",
    ]
    (folder / "slurm.conf").write_text("\n".join(lines) + "\n")
    for index in (0, 1):  # SLURM wants a device file for each GPU
        os.mknod(folder / f"gpu{index}", stat.S_IFCHR | 0o600, os.stat("/dev/null").st_rdev)  # noqa: PTH116
    (folder / "gres.conf").write_text(
        f"NodeName=accelerated Name=gpu Type=mock File={folder}/gpu[0-1]\n"
    )
    (folder / "munge.key").write_bytes(os.urandom(64))
    (folder / "munge.key").chmod(0o600)


class Cluster:
    def __init__(self, folder):
        self.environment = {"PATH": f"{folder / 'bin'}:{os.environ['PATH']}"}

    def call(self, *command):
        environment = os.environ | self.environment
        return subprocess.run(command, env=environment, capture_output=True, text=True).stdout

    def jobs(self, states="all"):
        keys = ("id", "name", "rule", "partition", "gres", "state", "minutes")
        listing = self.call("squeue", "-h", "--states", states, "-o", "%i|%j|%k|%P|%b|%T|%l")
        return [dict(zip(keys, line.split("|"), strict=True)) for line in listing.splitlines()]

    def active(self):
        return self.jobs("PENDING,RUNNING,COMPLETING")


@contextmanager
def running_cluster(folder):
    _write_settings(folder)
    with ExitStack() as stack:

        def start(name, *command):
            log = stack.enter_context((folder / f"{name}.log").open("w"))
            process = subprocess.Popen(command, stdout=log, stderr=log)
            stack.callback(lambda: (process.terminate(), process.wait()))
            return process

        # Without a second address, glibc finds no IPv4 here.
        set_up = f"ip link set lo up && ip addr add 127.0.0.2/8 dev lo && touch {folder}/up"
        keeper = start("network", "unshare", "--net", "sh", "-c", f"{set_up} && exec sleep 7200")
        wait_until((folder / "up").exists)
        inside = [
            "nsenter",
            f"--net=/proc/{keeper.pid}/ns/net",
            "env",
            f"SLURM_CONF={folder}/slurm.conf",
        ]
        # Wrappers, since Snakemake's plugins clear SLURM_CONF.
        (folder / "bin").mkdir()
        for client in _CLIENTS:
            (folder / "bin" / client).write_text(
                f'#!/bin/sh\nexec {" ".join(inside)} {shutil.which(client)} "$@"\n'
            )
            (folder / "bin" / client).chmod(0o755)
        files = {"key-file": "key", "socket": "socket", "pid-file": "pid", "seed-file": "seed"}
        options = [f"--{option}={folder}/munge.{end}" for option, end in files.items()]
        start("munged", "munged", "--foreground", "--force", *options)
        wait_until((folder / "munge.socket").exists)
        start("controller", *inside, "slurmctld", "-D")
        for node in ("plain", "accelerated"):
            start(node, *inside, "slurmd", "-D", "-N", node)
        cluster = Cluster(folder)
        wait_until(lambda: cluster.call("sinfo", "-h", "-N", "-o", "%t").split() == ["idle"] * 2)
        try:
            yield cluster
        finally:
            cluster.call("scancel", "--user", "root")
            with suppress(TimeoutError):
                wait_until(lambda: not cluster.active(), 30)
