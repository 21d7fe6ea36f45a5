"""A one-node Slurm for tests: on loopback only, with its own ports, key and folder."""

import contextlib
import ipaddress
import os
import shutil
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

from simulators import wait_until

CONFIGURATION = """\
ClusterName=test
SlurmctldHost={host}({address})
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={folder}/munge.socket
SlurmUser=root
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
PlugStackConfig={folder}/plugstack.conf
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
KillWait=2
NodeName=node NodeHostname={host} NodeAddr={address} CPUs=32 RealMemory=4096
PartitionName=main Nodes=node Default=YES
PartitionName=brief Nodes=node MaxTime=1
PartitionName=paused Nodes=node State=DOWN
"""


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=60, check=False).stdout


def queued(columns="%i"):
    """A line for each job that has not ended."""
    return output_of("squeue", "--noheader", f"--format={columns}").splitlines()


def loopback_address():
    """Slurm's daemons listen on the address of the host's name, which must not be reachable from outside."""
    with contextlib.suppress(OSError):
        found = [entry[4][0] for entry in socket.getaddrinfo(socket.gethostname(), None, socket.AF_INET)]
        if all(ipaddress.ip_address(address).is_loopback for address in found):
            return found[0]
    raise unittest.SkipTest("this host's name is not a loopback address, so Slurm cannot be kept private")


def free_ports(address):
    with socket.create_server((address, 0)) as first, socket.create_server((address, 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


@contextlib.contextmanager
def daemon(log, *command):
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            yield
        finally:
            process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(20)
            process.kill()


def cancel_jobs():
    output_of("scancel", "--me")
    wait_until(lambda: not queued())


@contextlib.contextmanager
def cluster():
    """Points Slurm's commands at a new cluster. Raises SkipTest where there can be none."""
    path = os.environ["PATH"] + ":/usr/sbin"
    programs = {name: shutil.which(name, path=path) for name in ("munged", "slurmctld", "slurmd", "sbatch")}
    if os.geteuid() != 0 or not all(programs.values()):
        raise unittest.SkipTest("needs root, and the packages slurmctld, slurmd, slurm-client and munge")
    address = loopback_address()
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o711)  # munged insists that anyone can reach its socket
        (folder / "key").touch(0o600)
        (folder / "key").write_bytes(os.urandom(128))
        host = socket.gethostname().split(".")[0]
        settings = CONFIGURATION.format(host=host, address=address, ports=free_ports(address), folder=folder)
        (folder / "slurm.conf").write_text(settings)
        os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
        stack.callback(os.environ.pop, "SLURM_CONF")

        def start(name, *arguments):
            stack.enter_context(daemon(folder / f"{name}.log", programs[name], *arguments))

        files = {"socket": "munge.socket", "key-file": "key", "pid-file": "munged.pid", "seed-file": "seed"}
        start("munged", "--foreground", *(f"--{option}={folder / name}" for option, name in files.items()))
        try:
            wait_until((folder / "munge.socket").exists, 30)
            start("slurmctld", "-D")
            start("slurmd", "-D", "-N", "node")
            wait_until(lambda: "idle\n" in output_of("sinfo", "--noheader", "--format=%t"), 60)
        except TimeoutError:
            logs = "\n".join(log.read_text()[-2000:] for log in folder.glob("*.log"))
            raise RuntimeError(f"Slurm did not start:\n{logs}") from None
        stack.callback(cancel_jobs)
        yield
