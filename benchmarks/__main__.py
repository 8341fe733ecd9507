"""`python -m benchmarks [TOPIC]...` measures every target, and prints Markdown tables."""

import argparse
import importlib
import os
import platform
from itertools import chain

from benchmarks.harness import reference_loop

TOPICS = (
    "core",
    "frontier",
    "gaps",
    "lotteries",
    "apportionment",
    "exact_chances",
    "tables",
    "measuring",
    "decided",
    "admissions",
    "prover",
    "families",
    "theorems",
    "mutation",
    "cores",
    "picking",
    "samples",
    "published",
    "causes",
    "audits",
    "existence",
    "ratios",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"of: {', '.join(TOPICS)}")
    topics = parser.parse_args().topics or TOPICS
    if unknown := set(topics) - set(TOPICS):
        parser.error(f"no topic {unknown.pop()}; choose from {', '.join(TOPICS)}")
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    for topic in topics:
        print(f"\n## {topic}\n\n| work | measured | target | met |\n|---|---|---|---|", flush=True)
        rows = importlib.import_module(f"benchmarks.{topic}").measure()
        for row in chain([reference_loop()], rows):
            met = "" if row.met is None else "yes" if row.met else "**no**"
            print(f"| {row.work} | {row.measured} | {row.target} | {met} |", flush=True)
