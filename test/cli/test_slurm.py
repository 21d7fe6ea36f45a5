"""Study files that run a command through a real Slurm."""

import os
import shutil
import signal
import subprocess
import time
from collections import Counter

from simulators import GATED, SimulatorTest, alive, wait_until
from slurm_cluster import cancel_jobs, cluster, output_of, queued


class Slurm(SimulatorTest):
    @classmethod
    def setUpClass(cls):
        cls.enterClassContext(cluster())

    def setUp(self):
        super().setUp()
        self.addCleanup(cancel_jobs)

    def slurm_study(self, command, slurm=None, **evaluator):
        self.study(command, launcher="slurm", slurm={"poll_s": 0.5, **(slurm or {})}, **evaluator)

    def test_200_trials_survive_a_cancelled_job_and_a_killed_search(self):
        self.slurm_study(GATED)
        search = self.start(*self.run_arguments(200, 24))
        wait_until(lambda: len(self.starts()) == 24)
        self.assertEqual(len(queued()), 24)  # of 32 CPUs
        subprocess.run(["scancel", queued()[0]], check=True)
        wait_until(lambda: len(self.starts()) == 25)
        self.open_gate()
        wait_until(lambda: len(self.starts()) >= 100)
        search.kill()
        search.wait()
        wait_until(lambda: not queued())
        self.assertEqual(self.json("resume", "run")["evaluations"], 200)
        self.assert_complete(200)
        self.assertEqual(Counter(Counter(x for x, _ in self.starts()).values()), {1: 199, 2: 1})

    def test_resuming_adopts_running_jobs_and_an_interrupt_cancels_them(self):
        self.slurm_study(GATED)
        search = self.start(*self.run_arguments(4, 3))
        wait_until(lambda: len(self.starts()) == 3)
        before = queued()
        search.kill()
        search.wait()
        search = self.start("resume", "run", "--jobs", 4)
        wait_until(lambda: len(self.starts()) == 4)
        self.assertEqual(len(set(queued()) | set(before)), 4)
        search.send_signal(signal.SIGINT)
        search.wait()
        self.assertLessEqual(set(queued("%T")), {"COMPLETING"})
        wait_until(lambda: not any(alive(process) for _, process in self.starts()))
        self.open_gate()
        self.dsekit("resume", "run")
        self.assert_complete(4)

    def test_resources_reach_slurm_and_queue_time_is_free(self):
        self.slurm_study(
            "echo '{\"y\": {x}}'", {"partition": "paused", "cpus": 2}, timeout_s=2, memory_mib=100
        )
        search = self.start(*self.run_arguments(1))
        self.assertEqual(wait_until(lambda: queued("%P %C %m %l")), ["paused 2 100M 2:00"])
        time.sleep(2.5)
        subprocess.run(["scontrol", "update", f"JobId={queued()[0]}", "Partition=main"], check=True)
        self.assertEqual(search.wait(), 0)
        self.assert_complete(1)

    def test_jobs_of_a_failed_node_run_again(self):
        self.slurm_study(GATED)
        search = self.start(*self.run_arguments(2, 2))
        wait_until(lambda: len(self.starts()) == 2)
        subprocess.run(["scontrol", "update", "NodeName=node", "State=DOWN", "Reason=test"], check=True)
        wait_until(lambda: not any(alive(process) for _, process in self.starts()))
        self.open_gate()
        subprocess.run(["scontrol", "update", "NodeName=node", "State=RESUME"], check=True)
        self.assertEqual(search.wait(), 0)
        self.assert_complete(2)
        self.assertEqual(len(self.starts()), 4)
        self.assertIn("NODE_FAIL", output_of("squeue", "--states=all", "--format=%T"))

    def test_a_cap_on_queued_jobs_is_waited_out(self):
        room = "[ $(env -u SQUEUE_NAMES squeue -h | wc -l) -lt 2 ]"
        self.write("sbatch", f'#!/bin/sh\n{room} && exec {shutil.which("sbatch")} "$@"\n').chmod(0o755)
        self.slurm_study("sleep 2; echo '{\"y\": {x}}'")
        self.dsekit(
            *self.run_arguments(6, 4),
            env={**os.environ, "PATH": f"{self.folder}:{os.environ['PATH']}", "SQUEUE_NAMES": "other"},
        )
        self.assert_complete(6)

    def test_failures_keep_their_causes(self):
        script = 'case {trial} in 0) trap "" TERM; sleep 100;; 1) echo "$1" >&2; exit 3;; esac'
        self.slurm_study(["sh", "-c", script, "sh", "a b; $(x) 'q'"], timeout_s=2)
        self.start(*self.run_arguments(2, 2)).wait()
        hung, crashed = self.trials("run")
        self.assertEqual(hung["status"], "timeout")
        self.assertEqual(crashed["reason"], "it exited with code 3; stderr.log ends: a b; $(x) 'q'")

    def test_a_refused_submission_charges_nothing(self):
        self.slurm_study("echo '{\"y\": {x}}'", {"partition": "nowhere"})
        self.assertIn("invalid partition", self.dsekit(*self.run_arguments(2, 2), code=1).stderr)
        self.slurm_study("echo '{\"y\": {x}}'", {"partition": "brief"}, timeout_s=600)
        self.assertIn(
            "never start the job, for the reason Partition", self.dsekit("resume", "run", code=1).stderr
        )
        self.assertEqual(queued(), [])
        self.slurm_study("echo '{\"y\": {x}}'")
        self.dsekit("resume", "run")
        self.assert_complete(2)
