"""Reads the arguments that `compare` and `work` share."""

import argparse
import sys
from pathlib import Path

from measuring import Workload


def words(text: str) -> list[str]:
    return [word for word in text.split(",") if word]


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def named_workloads(names: list[str], workloads: list[Workload]) -> list[Workload]:
    """Each name is that of a workload or a suite."""
    chosen = []
    for name in names:
        found = [w for w in workloads if name in (w.name, w.suite)]
        if not found:
            known = ", ".join(w.name for w in workloads)
            sys.exit(f"{Path(sys.argv[0]).name}: there is no workload '{name}'; there are {known}")
        chosen += found
    return chosen
