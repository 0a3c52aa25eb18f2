"""A real SLURM of a few nodes on this machine, cut off from every network but its own loopback."""

import os
import shutil
import socket
import stat
import subprocess
from contextlib import ExitStack, contextmanager, suppress

from support.waiting import wait_until

SITE = "cpu_partition: cpu\ngpu_partition: gpu\ngpu_type: v100-32\nmax_hours: 2\n"
# The profile's own pause suits jobs of hours.
BRISK = ["--slurm-init-seconds-before-status-checks", "1"]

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
    missing = [
        program for program in ("slurmctld", "slurmd", "munged", "ip") if not shutil.which(program)
    ]
    return f"SLURM is not installed: no {', '.join(missing)}" if missing else ""


def rule_of(job):
    """Or the kind of its group."""
    return job["rule"].removeprefix("rule_").split("_wildcards")[0].split("-")[0]


def _write_settings(folder, gpu_nodes):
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
        "MinJobAge": 36000,
        "PreemptType": "preempt/partition_prio",
        "PreemptMode": "CANCEL",
        "GresTypes": "gpu",
    }
    lines = [
        *(f"{key}={value}" for key, value in settings.items()),
        f"NodeName=plain {node} Port=7001",
        *(
            f"NodeName={name} {node} Port={port} Gres=gpu:v100-32:2 Features=volta"
            for port, name in enumerate(gpu_nodes, 7002)
        ),
        "PartitionName=cpu Nodes=plain Default=YES MaxTime=8:00:00",
        f"PartitionName=gpu Nodes={','.join(gpu_nodes)}",
        f"PartitionName=urgent Nodes={','.join(gpu_nodes)} PriorityTier=9",
    ]
    (folder / "slurm.conf").write_text("\n".join(lines) + "\n")
    for index in (0, 1):  # SLURM wants a device file for each GPU
        os.mknod(folder / f"gpu{index}", stat.S_IFCHR | 0o600, os.stat("/dev/null").st_rdev)  # noqa: PTH116
    (folder / "gres.conf").write_text(
        f"NodeName={','.join(gpu_nodes)} Name=gpu Type=v100-32 File={folder}/gpu[0-1]\n"
    )
    (folder / "munge.key").write_bytes(os.urandom(64))
    (folder / "munge.key").chmod(0o600)


class Cluster:
    def __init__(self, folder):
        self._forgotten = folder / "forgotten.sed"
        self._forgotten.touch()
        self.environment = {"PATH": f"{folder / 'bin'}:{os.environ['PATH']}"}

    def call(self, *command):
        environment = os.environ | self.environment
        return subprocess.run(command, env=environment, capture_output=True, text=True).stdout

    def jobs(self, states="all"):
        fields = {"id": "%i", "name": "%j", "rule": "%k", "partition": "%P", "gres": "%b"}
        fields |= {"state": "%T", "minutes": "%l", "memory": "%m", "node": "%B", "needs": "%f"}
        listing = self.call("squeue", "-h", "--states", states, "-o", "|".join(fields.values()))
        jobs = [dict(zip(fields, line.split("|"), strict=True)) for line in listing.splitlines()]
        return sorted(jobs, key=lambda job: int(job["id"]))

    def forget(self, *ids):
        """squeue no longer lists these, as after `MinJobAge` or a controller's loss of state."""
        with self._forgotten.open("a") as script:
            script.writelines(f"/^{number}[| ]/d\n" for number in ids)

    def pre_empt(self, node="accelerated"):
        """Clears a GPU node, as a job of higher priority does."""
        urgent = f"--partition=urgent --nodelist={node} --gres=gpu:2 --mem=1 --output=/dev/null"
        assert self.call("sbatch", *urgent.split(), "--wrap=true")

    def active(self):
        return self.jobs("PENDING,RUNNING,COMPLETING")


@contextmanager
def running_cluster(folder, gpu_nodes=("accelerated",)):
    _write_settings(folder, gpu_nodes)
    with ExitStack() as stack:

        def start(name, *command):
            log = stack.enter_context((folder / f"{name}.log").open("w"))
            process = subprocess.Popen(command, stdout=log, stderr=log)
            stack.callback(lambda: (process.terminate(), process.wait()))
            return process

        # Without a second address, glibc finds no IPv4 here.
        set_up = f"ip link set lo up && ip addr add 127.0.0.2/8 dev lo && touch {folder}/up"
        keeper = start("network", "unshare", "--net", "sh", "-c", f"{set_up} && exec sleep 36000")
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
            call = f'exec {" ".join(inside)} {shutil.which(client)} "$@"'
            call += f" | sed -f {folder}/forgotten.sed" if client == "squeue" else ""
            (folder / "bin" / client).write_text(f"#!/bin/bash\nset -o pipefail\n{call}\n")
            (folder / "bin" / client).chmod(0o755)
        files = {"key-file": "key", "socket": "socket", "pid-file": "pid", "seed-file": "seed"}
        options = [f"--{option}={folder}/munge.{end}" for option, end in files.items()]
        start("munged", "munged", "--foreground", "--force", *options)
        wait_until((folder / "munge.socket").exists)
        start("controller", *inside, "slurmctld", "-D")
        nodes = ("plain", *gpu_nodes)
        for node in nodes:
            start(node, *inside, "slurmd", "-D", "-N", node)
        cluster = Cluster(folder)
        wait_until(lambda: set(cluster.call("sinfo", "-h", "-N", "-o", "%t").split()) == {"idle"})
        try:
            yield cluster
        finally:
            cluster.call("scancel", "--user", "root")
            with suppress(TimeoutError):
                wait_until(lambda: not cluster.active(), 30)
