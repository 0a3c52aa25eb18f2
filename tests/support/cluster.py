"""A real SLURM of a few nodes on this machine, cut off from every network but its own loopback.

Root runs the daemons. The workflow runs as an ordinary user, who finds the cluster by SLURM_CONF.
"""

import os
import shlex
import shutil
import socket
import stat
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from support.text import ROOT
from support.waiting import wait_until

USER, ACCOUNT = "nobody", "lab"
SITE = "cpu_partition: cpu\ngpu_partition: gpu\ngpu_type: v100-32\nmax_hours: 2\n"
# The profile's own pause suits jobs of hours.
BRISK = ["--slurm-init-seconds-before-status-checks", "1"]
_PROGRAMS = ("slurmctld", "slurmd", "slurmdbd", "mariadbd", "munged", "ip")


def why_unavailable():
    if os.geteuid() != 0:
        return "starting SLURM needs root"
    missing = [program for program in _PROGRAMS if not shutil.which(program)]
    return f"SLURM is not installed: no {', '.join(missing)}" if missing else ""


def rule_of(job):
    """Or the kind of its group."""
    return job["rule"].removeprefix("rule_").split("_wildcards")[0].split("-")[0]


def _write_lines(path, settings, *further):
    lines = [*(f"{key}={value}" for key, value in settings.items()), *further]
    path.write_text("\n".join(lines) + "\n")


def _write_settings(folder, gpu_nodes, accounting):
    host = socket.gethostname().split(".")[0]
    node = f"NodeHostname={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=40000"
    common = {"SlurmUser": "root", "AuthInfo": f"socket={folder}/munge.socket"}
    settings = common | {
        "ClusterName": "test",
        "SlurmctldHost": f"{host}(127.0.0.1)",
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
    if accounting:
        settings |= {
            "AccountingStorageType": "accounting_storage/slurmdbd",
            "AccountingStorageHost": "127.0.0.1",
            "AccountingStoragePass": folder / "munge.socket",
            "AccountingStorageEnforce": "associations,limits,qos",
        }
    _write_lines(
        folder / "slurm.conf",
        settings,
        f"NodeName=plain {node} Port=7001",
        *(
            f"NodeName={name} {node} Port={port} Gres=gpu:v100-32:2 Features=volta"
            for port, name in enumerate(gpu_nodes, 7002)
        ),
        "PartitionName=cpu Nodes=plain Default=YES MaxTime=8:00:00",
        f"PartitionName=gpu Nodes={','.join(gpu_nodes)} Hidden=YES",
        f"PartitionName=urgent Nodes={','.join(gpu_nodes)} PriorityTier=9",
    )
    database = {"StorageType": "accounting_storage/mysql", "StorageHost": "127.0.0.1"}
    daemon = {"DbdHost": "localhost", "DbdAddr": "127.0.0.1", "PidFile": folder / "slurmdbd.pid"}
    _write_lines(folder / "slurmdbd.conf", common | database | daemon)
    for index in (0, 1):  # SLURM wants a device file for each GPU
        os.mknod(folder / f"gpu{index}", stat.S_IFCHR | 0o600, os.stat("/dev/null").st_rdev)  # noqa: PTH116
    (folder / "gres.conf").write_text(
        f"NodeName={','.join(gpu_nodes)} Name=gpu Type=v100-32 File={folder}/gpu[0-1]\n"
    )
    (folder / "munge.key").write_bytes(os.urandom(64))
    for secret in ("munge.key", "slurmdbd.conf"):
        (folder / secret).chmod(0o600)


def _mounts_that_show(wanted, stage):
    """Python and the tests' folders may lie below one that only root can enter, such as its home.

    In the cluster's own mount namespace, an empty folder covers that one, and holds only them.
    """
    closed = {}
    for path in sorted({path.resolve() for path in wanted}):
        shut = [parent for parent in path.parents if not parent.stat().st_mode & stat.S_IXOTH]
        if shut:
            closed[path] = shut[-1]
    held = {path: stage / str(number) for number, path in enumerate(closed)}
    commands = [["mount", "-t", "tmpfs", "stage", stage]]
    commands += (["mount", "--mkdir", "--rbind", path, place] for path, place in held.items())
    commands += (
        ["mount", "-t", "tmpfs", "-o", "mode=755", "cover", top] for top in {*closed.values()}
    )
    commands += (["mount", "--mkdir", "--rbind", place, path] for path, place in held.items())
    return [shlex.join(map(str, command)) for command in commands]


class Cluster:
    def __init__(self, folder, stack):
        self._folder, self._stack, self._first_job = folder, stack, 0
        self._inside = []

    def _start(self, name, *command):
        log = self._stack.enter_context((self._folder / f"{name}.log").open("a"))
        process = subprocess.Popen([*self._inside, *command], stdout=log, stderr=log)
        self._stack.callback(lambda: (process.terminate(), process.wait()))
        return process

    def _make_namespaces(self, is_offline_already):
        folder = self._folder
        wanted = [folder.parent, ROOT, ROOT / "cache/envs", Path(sys.prefix), Path(sys.base_prefix)]
        steps = _mounts_that_show(wanted, Path("/mnt"))
        kinds = ["--mount"]
        if not is_offline_already:
            kinds.append("--net")
            # Without a second address, glibc finds no IPv4 here.
            steps += ["ip link set lo up", "ip addr add 127.0.0.2/8 dev lo"]
        script = " && ".join([*steps, f"touch {folder}/up", "exec sleep 36000"])
        keeper = self._start("namespaces", "unshare", *kinds, "sh", "-c", script)
        wait_until((folder / "up").exists, 30)
        self._entering = ["nsenter", f"--target={keeper.pid}", *kinds]
        self._inside = [*self._entering, "env", f"SLURM_CONF={folder}/slurm.conf"]

    def _start_accounting(self):
        options = ["--no-defaults", "--user=root", f"--datadir={self._folder}/database"]
        # slurmdbd finds an account's limits by a stored procedure, which needs the system's tables.
        subprocess.run(["mariadb-install-db", *options], check=True, capture_output=True)
        options += [f"--socket={self._folder}/db", "--bind-address=127.0.0.1"]
        self._start("database", "mariadbd", *options, "--skip-grant-tables")
        wait_until((self._folder / "db").exists)
        self._start("accounting", "slurmdbd", "-D")
        wait_until(lambda: "Adding" in self.administer("add", "cluster", "test"))
        self.administer("add", "account", ACCOUNT)
        self.administer("add", "user", USER, f"account={ACCOUNT}")

    def _start_controller(self):
        self._controller = self._start("controller", "slurmctld", "-D", "-c")

    def _wait_for_nodes(self):
        wait_until(lambda: set(self.call("sinfo", "-ahN", "-o", "%t").split()) == {"idle"})

    def start(self, gpu_nodes, accounting, is_offline_already):
        folder = self._folder
        _write_settings(folder, gpu_nodes, accounting)
        (folder / "home").mkdir()
        shutil.chown(folder / "home", USER)
        for path in (folder, folder.parent):
            path.chmod(0o755)
        self._make_namespaces(is_offline_already)
        files = {"key-file": "key", "socket": "socket", "pid-file": "pid", "seed-file": "seed"}
        options = [f"--{option}={folder}/munge.{end}" for option, end in files.items()]
        self._start("munged", "munged", "--foreground", "--force", *options)
        wait_until((folder / "munge.socket").exists)
        if accounting:
            self._start_accounting()
        self._start_controller()
        for node in ("plain", *gpu_nodes):
            self._start(node, "slurmd", "-D", "-N", node)
        self._wait_for_nodes()

    def call(self, *command):
        """As the administrator."""
        return subprocess.run([*self._inside, *command], capture_output=True, text=True).stdout

    def administer(self, *words):
        return self.call("sacctmgr", "--immediate", *words)

    def log_in(self, project):
        """From now on the ordinary user owns the project's parent, and runs its commands."""
        subprocess.run(["chown", "-RP", USER, project.folder.parent], check=True)
        project.launcher = [
            *(*self._entering, "-W", project.folder),
            *("setpriv", f"--reuid={USER}", "--regid=nogroup", "--clear-groups"),
        ]
        project.environment = {
            "SLURM_CONF": f"{self._folder}/slurm.conf",
            "HOME": f"{self._folder}/home",
            **dict.fromkeys(("USER", "LOGNAME"), USER),
        }

    def jobs(self, states="all"):
        fields = {"id": "%i", "name": "%j", "rule": "%k", "partition": "%P", "gres": "%b"}
        fields |= {"state": "%T", "minutes": "%l", "memory": "%m", "node": "%B", "needs": "%f"}
        listing = self.call("squeue", "-ah", "--states", states, "-o", "|".join(fields.values()))
        jobs = [dict(zip(fields, line.split("|"), strict=True)) for line in listing.splitlines()]
        recent = (job for job in jobs if int(job["id"]) >= self._first_job)
        return sorted(recent, key=lambda job: int(job["id"]))

    def overlook_earlier_jobs(self):
        """In `jobs`, for tests that share a cluster."""
        self._first_job = max([self._first_job, *(int(job["id"]) + 1 for job in self.jobs())])

    def lose_all_jobs(self):
        """The controller starts again without its state."""
        self.overlook_earlier_jobs()
        self._controller.terminate()
        self._controller.wait()
        with (self._folder / "slurm.conf").open("a") as settings:
            print(f"FirstJobId={self._first_job + 1}", file=settings)
        self._start_controller()

    def pre_empt(self, node="accelerated"):
        """Clears a GPU node, as a job of higher priority does."""
        urgent = f"--partition=urgent --nodelist={node} --gres=gpu:2 --mem=1 --output=/dev/null"
        assert self.call("sbatch", *urgent.split(), "--wrap=true")

    def active(self):
        return self.jobs("PENDING,RUNNING,COMPLETING")


@contextmanager
def running_cluster(folder, gpu_nodes=("accelerated",), accounting=False, is_offline_already=False):
    """Its user can reach the folders beside `folder`."""
    with ExitStack() as stack:
        cluster = Cluster(folder, stack)
        cluster.start(gpu_nodes, accounting, is_offline_already)
        try:
            yield cluster
        finally:
            cluster.call("scancel", "--user", USER)
            with suppress(TimeoutError):
                wait_until(lambda: not cluster.active(), 30)
