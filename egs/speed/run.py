#!/usr/bin/env python3
"""Time lidtools as whole processes, beside Kaldi, scikit-learn and the bare matrix product, and print Markdown tables.

e.g.: egs/speed/run.py --work exp/speed --kaldi ~/kaldi/bin --cases targets
"""

import argparse
import os
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parent / "local"))

from cases import GROUPS, Case, Peer
from workspace import Cost, Workspace

REPEAT_SECONDS = 4
MOST_TENFOLD_TIME, MOST_TENFOLD_MEMORY, LEAST_TWO_CORE_GAIN = 11, 1.2, 1.7


class Row(NamedTuple):
    case: Case
    size: str
    cores: int
    peer: Peer | None
    cost: Cost
    note: str


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--work", required=True, type=Path, help="folder for the inputs, which later runs reuse")
    add("--cases", nargs="+", default=["targets"], help=f"{', '.join(GROUPS)}, or names of cases (default: targets)")
    sizes = ["small", "usual", "tenfold"]
    add("--sizes", nargs="+", default=sizes, choices=sizes, help="sizes to run (default: all)")
    add("--cores", type=int, default=2, help="also run threaded tools on this many, at the largest size (default: 2)")
    add("--peers", default="targets", choices=["none", "targets", "all"], help="targets: tenfold only where one is set")
    add("--kaldi", default=os.environ.get("KALDI_BIN", ""), help="folder of Kaldi's binaries (default: $KALDI_BIN)")
    add("--audio", default="", help="folder of recordings to use instead of generated audio")
    add("--hours", type=float, default=2, help="the usual size; small is a fortieth of it (default: 2)")
    add("--num-gauss", type=int, default=1024, help="size of the UBM (default: 1024)")
    add("--device", default="cpu", choices=["cpu", "cuda"], help="where the GMM kernel runs (default: cpu)")
    add("--clock", default="wall", choices=["wall", "cpu"], help="time for ratios: cpu suits a busy machine")
    add(
        "--repeats",
        type=int,
        default=5,
        help=f"keep the best of this many runs, within {REPEAT_SECONDS} s (default: 5)",
    )
    add("--prepare", action="store_true", help="only make the inputs")
    arguments = parser.parse_args()

    known = {case.name: [case] for group in GROUPS.values() for case in group} | GROUPS
    if unknown := [name for name in arguments.cases if name not in known]:
        parser.error(f"no case {unknown[0]!r}; there are: {'; '.join(known)}")
    if min(arguments.hours, arguments.num_gauss, arguments.cores, arguments.repeats) <= 0:
        parser.error("--hours, --num-gauss, --cores and --repeats must be positive")
    if arguments.kaldi and not Path(arguments.kaldi, "copy-feats").is_file():
        parser.error(f"--kaldi: there is no copy-feats in {arguments.kaldi}")
    arguments.cases = list(dict.fromkeys(case for name in arguments.cases for case in known[name]))
    arguments.sizes = [size for size in sizes if size in arguments.sizes]
    arguments.cores = min(arguments.cores, len(os.sched_getaffinity(0)))
    return arguments


def plan(case: Case, arguments: argparse.Namespace) -> Iterator[tuple[str, int, Peer | None]]:
    """Yield the size, cores and peer (None for lidtools) of each run."""
    for size in ["fixed"] if case.size == "fixed" else arguments.sizes:
        yield size, 1, None
        if arguments.peers == "all" or (arguments.peers == "targets" and size in ("small", "usual", case.size)):
            yield from ((size, 1, peer) for peer in case.peers if peer.name != "Kaldi" or arguments.kaldi)
    if case.threaded and arguments.cores > 1:
        yield size, arguments.cores, None


def measure(workspace: Workspace, arguments: argparse.Namespace) -> Iterator[Row]:
    for case in arguments.cases:
        for size, cores, peer in plan(case, arguments):
            command, who = (peer and peer.command) or case.command, peer.name if peer else ""
            if arguments.prepare:
                workspace.command(command, size)
                continue
            costs: list[Cost] = []
            while len(costs) < arguments.repeats and sum(getattr(c, arguments.clock) for c in costs) < REPEAT_SECONDS:
                costs.append(workspace.run(command, size, cores, who, arguments.device))
            best = min(costs, key=lambda cost: getattr(cost, arguments.clock))
            note = workspace.output(case.note, size) if case.note and size == case.size else ""
            print(f"{case.name}, {size}, {who or f'{cores} core(s)'}: {best}", file=sys.stderr)
            yield Row(case, size, cores, peer, best, note)


def verdict(value: float, limit: float | None, at_most: bool = False) -> str:
    """Write a ratio, and beside it the target that it meets or misses."""
    if limit is None:
        return f"{value:.2f}x"
    return f"{value:.2f}x ({'meets' if (value <= limit if at_most else value >= limit) else 'MISSES'} {limit:.3g}x)"


def print_table(title: str, header: str, rows: list[list[str]]) -> None:
    if rows:
        lines = [header.split(", "), ["---"] * len(rows[0]), *rows]
        print(f"## {title}\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines))


def report(rows: list[Row], clock: str) -> None:
    ours = {(row.case, row.size, row.cores): row for row in rows if not row.peer}

    def seconds(row: Row) -> float:
        return max(getattr(row.cost, clock), 1e-3)

    beside, growth, threads = [], [], []
    for row in rows:
        case, alone = row.case, ours[row.case, row.size, 1]
        if row.peer:
            ratio = verdict(seconds(row) / seconds(alone), row.peer.target if row.size == case.size else None)
            times = [f"{seconds(run):.2f}" + f" ({run.note})" * bool(run.note) for run in (alone, row)]
            beside.append([case.name, row.size, times[0], row.peer.name, times[1], ratio])
        elif row.cores > 1:
            target = LEAST_TWO_CORE_GAIN if (row.cores, row.size) == (2, "tenfold") else None
            walls = [f"{run.cost.wall:.2f}" for run in (alone, row)]
            threads.append(
                [case.name, row.size, str(row.cores), *walls, verdict(alone.cost.wall / row.cost.wall, target)]
            )
        elif row.size == "tenfold" and (usual := ours.get((case, "usual", 1))):
            limits = (MOST_TENFOLD_TIME, MOST_TENFOLD_MEMORY) if case.streams else (None, None)
            ratios = seconds(row) / seconds(usual), row.cost.memory / usual.cost.memory
            growth.append([case.name, *(verdict(*pair, at_most=True) for pair in zip(ratios, limits, strict=True))])

    every = [
        [row.case.name, row.size, row.peer.name if row.peer else "lidtools", str(row.cores)]
        + [f"{value:.{digits}f}" for value, digits in zip(row.cost, (2, 2, 0), strict=True)]
        for row in rows
    ]
    print_table("Every run", "Case, Size, Program, Cores, Wall s, CPU s, Peak MB", every)
    print_table(f"Beside the peers, one core, {clock} time", "Case, Size, lidtools s, Peer, Peer s, Speed-up", beside)
    print_table(f"Ten times the input, {clock} time", "Case, Time, Peak memory", growth)
    print_table("More cores, wall time", "Case, Size, Cores, One core s, All s, Speed-up", threads)


def main() -> None:
    arguments = parse_arguments()
    audio, kaldi = (path and os.path.abspath(path) for path in (arguments.audio, arguments.kaldi))
    source = f"{zlib.crc32(os.fsencode(audio)):08x}" if audio else "generated"
    folder = arguments.work / f"{source}-{arguments.hours:g}h-{arguments.num_gauss}"
    folder.mkdir(parents=True, exist_ok=True)
    workspace = Workspace(folder, arguments.hours, arguments.num_gauss, audio, kaldi)
    report(list(measure(workspace, arguments)), arguments.clock)


if __name__ == "__main__":
    main()
