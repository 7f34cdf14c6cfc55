"""Debian's munged, slurmctld and slurmd as a cluster of one node, with two pretend GPUs and no cgroup plugins."""

import getpass
import os
import socket
import subprocess

from helpers import wait_for

from . import SYSTEM_PATH, end_marked, free_port, program

CONFIG = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
KillWait=10
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=8 Gres=gpu:2 State=UNKNOWN
PartitionName=gpus Nodes=node Default=YES State=UP
PartitionName=closed Nodes=node State=DOWN
"""


class Slurm:
    def __init__(self, folder):
        munged, slurmctld, slurmd = program("munged", "munge"), *(program(name, name) for name in ("slurmctld", "slurmd"))
        self.config = folder / "slurm.conf"
        self.env = {"PATH": SYSTEM_PATH, "SLURM_CONF": str(self.config)}
        for name in ("state", "spool"):
            (folder / name).mkdir()
        ports = {"controller_port": free_port(), "node_port": free_port()}
        host = socket.gethostname().split(".")[0]
        self.config.write_text(CONFIG.format(folder=folder, host=host, user=getpass.getuser(), **ports))
        (folder / "gres.conf").write_text("Name=gpu File=/dev/null\nName=gpu File=/dev/zero\n")
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)

        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "log", "seed")]
        self.processes = []
        self.start(munged, "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
        wait_for((folder / "munge.socket").exists, "munged")
        self.start(slurmctld, "-D")
        self.start(slurmd, "-D", "-N", "node")
        wait_for(lambda: "idle" in self.ask("sinfo", "-h", "-p", "gpus", "-o", "%t"), "the node to register")

    def start(self, *words):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.processes.append(subprocess.Popen(words, env=self.env, **quiet))

    def ask(self, *words):
        return subprocess.run(words, env=self.env, capture_output=True, text=True, check=False).stdout

    def stop(self):
        self.ask("scancel", "--me")
        wait_for(lambda: not self.ask("squeue", "-h"), "the jobs to end")
        for process in reversed(self.processes):
            process.terminate()
            process.wait()
        end_marked(f"SLURM_CONF={self.config}")
