"""What a search shows on a terminal."""

import os
import pty
import re
import subprocess
import termios
from contextlib import suppress

from harness import DSEKIT
from simulators import SimulatorTest

COLUMNS = 50
# The third trial waits for the file `go`.
SIMULATOR = """[ {trial} = 2 ] && until [ -e {base}/go ]; do sleep 0.05; done; echo '{"a": {x}, "b": -{x}}'"""


class Terminal(SimulatorTest):
    def test_progress_ticks_during_an_evaluation_and_a_plot_follows(self):
        study = self.study(SIMULATOR, {"a": "min", "b": "min"}, timeout_s=60)
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        termios.tcsetwinsize(terminal, (24, COLUMNS))
        command = [DSEKIT, "run", study, "--policy", "random", "--budget", "5"]
        environment = os.environ | {"TERM": "xterm"}
        shown = b""
        with subprocess.Popen(command, cwd=self.folder, stdout=terminal, stderr=terminal, env=environment):
            os.close(terminal)
            with suppress(OSError):  # how a terminal ends
                while more := os.read(screen, 4096):
                    shown += more
                    if shown.count(b"2/5 in") >= 3:
                        (self.folder / "go").touch()
        lines = re.findall(r"\x1b\[\?7l(.*?)\x1b", shown.decode())
        waiting = [line for line in lines if line.startswith("2/5")]
        self.assertGreaterEqual(len(waiting), 3)
        self.assertRegex(waiting[0], r"^2/5 in \d+ s, \d+ s left, best a \d+, b -\d+")
        plot = [line for line in shown.decode().splitlines() if re.search("[│┤└]", line)]
        self.assertEqual(len(plot), 13)
        self.assertLess(max(map(len, lines + plot)), COLUMNS)

    def test_elsewhere_there_are_only_plain_lines(self):
        done = self.dsekit("run", "synthetic/zdt1", "--policy", "random")
        self.assertNotRegex(done.stdout + done.stderr, "[\x1b\r●]")
