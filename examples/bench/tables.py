"""Prints results as Markdown tables."""

import statistics

from measuring import FIGURES, Results


def print_table(rows: list[list[str]]) -> None:
    widths = [max(4, *map(len, column)) for column in zip(*rows)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    print()
    for first, *rest in [rows[0], rule, *rows[1:]]:
        cells = [first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]
        print(f"| {' | '.join(cells)} |")


def mean_text(ratios: list[float]) -> str:
    return f"{statistics.geometric_mean(ratios):.2f}" if ratios else "-"


def print_figure(figure: str, names: list[str], results: Results) -> None:
    """One figure of every case, with the ratios of the first contender to the others."""
    first, *others = names
    ratios: dict[str, list[float]] = {name: [] for name in [*others, "best"]}
    rows = []
    for case, row in results.items():
        values = {name: result.figures[figure] for name, result in row.items()}
        if values and not any(values.values()):
            continue  # a workload that does not watch for stalls
        rivals = {name: values[name] for name in others if values.get(name)}
        ratio = "-"
        if values.get(first) and rivals:
            for name, value in {**rivals, "best": min(rivals.values())}.items():
                ratios[name].append(values[first] / value)
            ratio = f"{ratios['best'][-1]:.2f}"
        rows.append([str(case), *(f"{values[n]:.1f}" if n in row else "-" for n in names), ratio])
    if rows:
        means = [f"{first} over each, geometric mean", "", *map(mean_text, ratios.values())]
        print_table([[FIGURES[figure], *names, "over best other"], *rows, means])
