"""Run the benchmarks that are named, or all of them, and print a Markdown table. The status is 1 on any miss."""

import sys

import first_launch
import fitting
import interaction
import painting
import pauses
import reading
import workloads

from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.svm.warm_up import compile_loops

BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (
        *(fitting.cold_fits, fitting.large_c, fitting.data_sets, fitting.refit, fitting.grid, fitting.pegasos),
        *(workloads.mnist, workloads.tables, workloads.regression, workloads.narrow_kernel, workloads.sparse_rows),
        workloads.grid_search,
        *(fitting.cores, fitting.memory, reading.reading),
        *(interaction.start, interaction.drag, interaction.repaints, interaction.leaks, painting.painting),
        first_launch.first_launch,
        *(pauses.fit_pauses, pauses.import_pauses, pauses.lab_pauses),
    )
}


def main(names: list[str]) -> int:
    if not set(names) <= set(BENCHMARKS):
        print(f"Choose from {', '.join(BENCHMARKS)}.", file=sys.stderr)
        return 2
    run_to_completion(compile_loops())  # or small problems would be interpreted
    print("| Work | Measured | Target | Met | Check |\n|---|---|---|---|---|")
    missed = False
    for name in names or BENCHMARKS:
        for row in BENCHMARKS[name]():
            print(
                f"| {row.work} | {row.figure} | {row.target} | {'yes' if row.met else 'no'} | {row.check} |", flush=True
            )
            missed |= not row.met
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main(sys.argv[1:]))
