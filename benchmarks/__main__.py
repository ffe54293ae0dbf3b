"""Run the benchmarks, one after another: python -m benchmarks [NAME ...]"""

import argparse
import subprocess
import sys

from benchmarks.headlines import write_readme
from benchmarks.page import TITLES

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(TITLES)}")
names = parser.parse_args().names or list(TITLES)
if unknown := set(names) - set(TITLES):
    parser.error(f"there is no benchmark called {unknown.pop()}. Choose from {', '.join(TITLES)}.")
for name in names:
    print(f"\n== {TITLES[name]}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
write_readme()
