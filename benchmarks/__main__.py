"""Every benchmark, each in a process of its own: python -m benchmarks"""

import subprocess
import sys

NAMES = "live pages classroom memory replicas maths correlations reading robust screening time_order"

for name in NAMES.split():
    print(f"## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
