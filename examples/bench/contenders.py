"""Builds the programs that are measured: the benchmark on each collector."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent

# From a workload, a heap in MiB and a scale, to a command; empty if it lacks the workload.
Contender = Callable[[str, int, int], list[str]]

HOTSPOT = {
    "serial": ["SerialGC"],
    "parallel": ["ParallelGC"],
    "g1": ["G1GC"],
    "z": ["ZGC"],
    "shenandoah": ["ShenandoahGC"],
    "compact": ["ParallelGC", "CompactObjectHeaders"],
}
PEERS = ["boehm", *HOTSPOT]
JAVA_WORKLOADS = {"trees", "gcbench", "lists", "cache", "splay", "graph"}


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def succeeds(*command: str) -> bool:
    found = shutil.which(command[0]) is not None
    return found and subprocess.run(command, capture_output=True, check=False).returncode == 0


def compile_c(source: str, program: Path, package: str, *flags: str) -> str:
    """Build with gcc -O2 and pkg-config, against the package's installed shared library."""
    version = output_of("pkg-config", "--modversion", package)
    folder = output_of("pkg-config", "--variable=libdir", package)
    output_of(
        *("gcc", "-O2", "-pthread", f'-DPACKAGE_VERSION="{version}"', *flags),
        *(str(HERE / source), "-o", str(program), f"-Wl,-rpath,{folder}"),
        *shlex.split(output_of("pkg-config", "--cflags", "--libs", package)),
    )
    return str(program)


def from_command(command: Sequence[str]) -> Contender:
    return lambda workload, heap, scale: [*command, workload, str(heap), str(scale)]


def environment_with(options: str) -> list[str]:
    """The start of a command that runs with these options too."""
    inherited = os.environ.get("VLHGC_OPTIONS", "")
    return ["env", f"VLHGC_OPTIONS={inherited} {options}"]


def with_options(program: str, options: str) -> Contender:
    return from_command([*environment_with(options), program])


def java_flags(peer: str) -> list[str]:
    return [f"-XX:+Use{feature}" for feature in HOTSPOT[peer]]


def is_installed(peer: str) -> bool:
    if peer == "boehm":
        return succeeds("pkg-config", "bdw-gc")
    return succeeds("javac", "-version") and succeeds("java", *java_flags(peer), "-version")


def build_peer(peer: str, folder: Path) -> Contender:
    if peer == "boehm":
        backend = '-DBACKEND="boehm_backend.h"'
        return from_command([compile_c("bench.c", folder / "boehm", "bdw-gc", backend)])
    output_of("javac", "-d", str(folder), str(HERE / "Workloads.java"))

    def command(workload: str, heap: int, scale: int) -> list[str]:
        if workload not in JAVA_WORKLOADS:
            return []
        return [
            *("java", *java_flags(peer), f"-Xms{heap}m", f"-Xmx{heap}m"),
            *("-XX:+UseTransparentHugePages", "-XX:-DoEscapeAnalysis"),
            *("-cp", str(folder), "Workloads", workload, str(scale)),
        ]

    return command
