"""Compiles each header by itself. Usage: headers_alone.py CLANG [FLAG...]

A header starts from the precompiled form of the costliest project header that it includes, so only what it
adds is compiled, and it sees nothing that it does not include.
"""

import functools
import os
import subprocess
import sys
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from includes import ROOT, headers, included_by

# Roughly the hundredths of a second that each library takes to parse; a header of the project counts as 5.
LIBRARY_COSTS = {
    "boost/beast": 800,
    "boost/asio": 300,
    "Eigen": 300,
    "openvino": 300,
    "boost/graph": 200,
    "boost": 50,
}


@functools.cache
def closure(name):
    return frozenset({name}).union(*(closure(part) for part in included_by(name)))


def cost(name):
    parts = closure(name)
    libraries = [
        value for library, value in LIBRARY_COSTS.items() if any(p.startswith(library) for p in parts)
    ]
    return 5 * len(parts) + sum(libraries)


def main(compiler):
    def compile_alone(name, base):
        start = ["-include-pch", base.result()] if base else []
        source = Path(folder, name.replace("/", "-"))
        source.write_text(f"#include <{name}>\n")
        flags = [f"-I{ROOT}", "-fpch-instantiate-templates", "-x", "c++-header", *start]
        subprocess.run([*compiler, *flags, source, "-o", f"{source}.pch"], check=True)
        return f"{source}.pch"

    compiled: dict[str, Future] = {}
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        for name in sorted(headers(), key=lambda name: len(closure(name))):
            if "openvino" in name and "openvino" not in " ".join(compiler):
                continue
            base = max((part for part in included_by(name) if part in compiled), key=cost, default=None)
            compiled[name] = pool.submit(compile_alone, name, compiled.get(base))
    failed = [name for name, job in compiled.items() if job.exception()]
    if failed:
        sys.exit(f"{failed[0]} does not compile by itself")


if __name__ == "__main__":
    main(sys.argv[1:])
