"""Run the benchmarks: `python benchmarks/run.py [section[:name,name] ...]`. Nothing else should be running."""

import argparse
import importlib
import os
import platform
import sys
from importlib.metadata import version

SECTIONS = (
    "headline",
    "peers",
    "shapes",
    "interfaces",
    "cold",
    "memory",
    "theory",
    "learners",
    "environments",
    "evidence",
    "scaling",
    "reading",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=SECTIONS, help=f"from {', '.join(SECTIONS)}; all by default")
    asked = [section.partition(":") for section in parser.parse_args().sections]
    if unknown := [name for name, _, _ in asked if name not in SECTIONS]:
        parser.error(f"no section {unknown[0]!r}")
    print(f"Python {platform.python_version()}, JAX {version('jax')}, {os.cpu_count()} cores")
    faults = []
    for name, _, only in asked:
        print(f"\n## {name}")
        faults += importlib.import_module(name).main(only.split(",") if only else None) or []
    sys.exit("\n".join(faults) or None)
