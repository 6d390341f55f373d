"""Every benchmark, each in a process of its own: python -m benchmarks"""

import subprocess
import sys

for name in ("live", "pages", "classroom", "replicas", "maths", "reading", "robust", "screening", "time_order"):
    print(f"## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
