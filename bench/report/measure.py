"""Times `dsekit report` and its page. Arguments are PROBLEM,POLICY,BUDGET; by default, four large runs."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

CASES = [
    "synthetic/zdt1,nsga2,100000",
    "synthetic/dtlz2,nsga2,100000",
    "soc/hrnet,nsga2,100000",
    "crosslayer/wl1-balance,random,100000",
]

# The milliseconds from an action until what it changed is painted.
TIMED = """async action => {
    const began = performance.now();
    eval(action);
    for (let i = 0; i < 2; ++i) await new Promise(requestAnimationFrame);
    return performance.now() - began;
}"""
ACTIONS = {
    "select": "document.querySelector('#trials tbody tr').click()",
    "sort": "document.querySelectorAll('#trials th button')[2].click()",
}


def cost_of(*arguments: object) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of the command."""
    command = ["dsekit", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def responsiveness(browser: Browser, file: Path) -> str:
    with browser.new_page(viewport={"width": 1366, "height": 768}) as page:
        began = time.monotonic()
        page.goto(file.as_uri())
        page.wait_for_selector("#front svg")
        opened = time.monotonic() - began
        page.evaluate(TIMED, "")
        times = [f"{name} {page.evaluate(TIMED, action):.0f} ms" for name, action in ACTIONS.items()]
    return f"opens in {opened:.2f} s, {', '.join(times)}"


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("this needs Debian's chromium")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        for case in sys.argv[1:] or CASES:
            problem, policy, budget = case.split(",")
            with tempfile.TemporaryDirectory() as folder:
                run_s, _ = cost_of("run", problem, "--policy", policy, "--budget", budget, "--out", folder)
                report_s, peak_mb = cost_of("report", folder)
                journal, page = Path(folder, "journal.jsonl"), Path(folder, "report.html")
                print(
                    f"{case}: journal {journal.stat().st_size / 1e6:.0f} MB, run with report {run_s:.2f} s;",
                    f"report {report_s:.2f} s, {peak_mb:.0f} MB of memory;",
                    f"page {page.stat().st_size / 1e6:.1f} MB,",
                    responsiveness(browser, page),
                )


if __name__ == "__main__":
    main()
