"""Runs contenders turn by turn, checks their checksums, and takes medians."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from contenders import Contender, output_of

FIGURES = {
    "wall_ms": "Wall time (ms)",
    "cpu_ms": "CPU time (ms)",
    "max_stall_ms": "Worst stall (ms)",
    "rss_mib": "Resident memory (MiB)",
}
OUT_OF_MEMORY, TIMED_OUT = 3, 124

# A failed run leaves a gap in the tables, and is named again after them.
FAILURES: list[str] = []


@dataclass(frozen=True)
class Workload:
    """A line of `vlhgc-bench --list`."""

    name: str
    suite: str
    live_mib: int
    live_scales: bool
    checksum: int


def workloads_of(program: str) -> list[Workload]:
    return [Workload(**json.loads(line)) for line in output_of(program, "--list").splitlines()]


@dataclass(frozen=True)
class Case:
    workload: Workload
    multiple: float  # of the live data, as the heap's limit
    scale: int

    def heap_mib(self) -> int:
        growth = self.scale if self.workload.live_scales else 1
        return round(self.workload.live_mib * growth * self.multiple)

    def __str__(self) -> str:
        scale = f", scale {self.scale}" if self.scale > 1 else ""
        return f"{self.workload.name} {self.multiple:g}x{scale}"


@dataclass
class Result:
    checksum: int
    figures: dict[str, float]
    stalls_ms: list[float]


# A contender that could not finish a case is left out of its row.
Results = dict[Case, dict[str, Result]]

# From a command and a timeout, to its result: `run`, or a wrapper that adds figures.
Runner = Callable[[list[str], int], Optional[Result]]


def run(command: list[str], timeout: int) -> Optional[Result]:
    """One run, or None if it ran out of memory or time. Any other failure ends the comparison."""
    with tempfile.TemporaryDirectory() as folder:
        usage, stalls = Path(folder, "usage"), Path(folder, "stalls")
        stalls.touch()
        timer = ["/usr/bin/time", "-o", str(usage), "-f", "%M %U %S"]
        done = subprocess.run(
            [*timer, "timeout", "--foreground", str(timeout), *command],
            env={**os.environ, "BENCH_STALLS": str(stalls)},
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode in (OUT_OF_MEMORY, TIMED_OUT) or "OutOfMemoryError" in done.stderr:
            return None
        if done.returncode != 0:
            FAILURES.append(f"{' '.join(command)} failed with status {done.returncode}")
            print(f"\n{FAILURES[-1]}\n{done.stderr}", file=sys.stderr)
            return None
        rss_kib, user, system = map(float, usage.read_text().split())
        figures = json.loads(done.stdout.splitlines()[-1])
        figures.update(rss_mib=rss_kib / 1024, cpu_ms=1000 * (user + system))
        return Result(
            figures.pop("checksum"), figures, list(map(float, stalls.read_text().split()))
        )


def median_of(runs: list[Result]) -> Result:
    """The median of each figure, with the stalls of the run whose worst stall is the median."""
    figures = {key: statistics.median(r.figures[key] for r in runs) for key in runs[0].figures}
    middle = sorted(runs, key=lambda r: max(r.stalls_ms, default=0))[len(runs) // 2]
    return Result(middle.checksum, figures, middle.stalls_ms)


def take_turns(
    commands: dict[str, list[str]], runs: int, timeout: int, runner: Runner = run
) -> dict[str, list[Result]]:
    samples: dict[str, list[Result]] = {name: [] for name in commands}
    for _ in range(runs):
        for name in list(samples):
            result = runner(commands[name], timeout)
            if result:
                samples[name].append(result)
            else:
                del samples[name]
            progress = "." if result else f" ({name}: out of memory or time) "
            print(progress, end="", file=sys.stderr, flush=True)
    print(file=sys.stderr)
    return samples


def measure(
    contenders: dict[str, Contender],
    cases: list[Case],
    runs: int,
    timeout: int,
    runner: Runner = run,
) -> Results:
    results: Results = {}
    for number, case in enumerate(cases, 1):
        print(f"[{number}/{len(cases)}] {case} ", end="", file=sys.stderr, flush=True)
        commands = {
            name: command
            for name, contender in contenders.items()
            if (command := contender(case.workload.name, case.heap_mib(), case.scale))
        }
        samples = take_turns(commands, runs, timeout, runner)
        checksums = {(name, r.checksum) for name, taken in samples.items() for r in taken}
        if case.scale == 1:
            checksums.add(("expected", case.workload.checksum))
        if len({checksum for _, checksum in checksums}) > 1:
            sys.exit(f"{case}: the checksums differ: {sorted(checksums)}")
        results[case] = {name: median_of(taken) for name, taken in samples.items()}
    return results
