"""`oljax dimension`."""

from pathlib import Path
from typing import Any

from oljax import data, theory
from oljax.classes import HypothesisClass
from oljax.cli.destinations import Destinations, check_figure_name
from oljax.cli.figures import drawing
from oljax.cli.reporting import Report, written
from oljax.results.tables import counted

_DIMENSIONS: dict[str, tuple[str, Any]] = {
    "vc": ("VC dimension", theory.vc_dimension),
    "littlestone": ("Littlestone dimension", theory.littlestone_dimension),
    "randomized_littlestone": ("Randomized Littlestone dimension", theory.randomized_littlestone_dimension),
}


def measure(
    path: Path, options: dict[str, Any], randomized: bool, budget: int | None, figure: Path | None, overwrite: bool
) -> Report:
    destinations = Destinations(overwrite, [path])
    destinations.claim(check_figure_name(figure))
    H = HypothesisClass(*data.hypotheses(path, **options))
    limit: dict[str, Any] = {} if budget is None else {"budget": budget}
    facts: dict[str, Any] = {"hypotheses": len(H), "distinct": len(H.distinct()), "points": H.points, "ranges": {}}
    lines = [f"Hypotheses: {len(H):,} ({facts['distinct']:,} distinct), on {counted(H.points, 'point')}"]
    for key, (title, solve) in list(_DIMENSIONS.items())[: 2 + randomized]:
        try:
            value = solve(H, **limit)
        except theory.BudgetExceeded as error:
            facts[key], facts["ranges"][key] = None, [float(error.lower), float(error.upper)]
            lines.append(f"{title}: from {error.lower} to {error.upper}; a larger --budget may settle it")
        else:
            facts[key] = value if isinstance(value, int) else float(value)
            lines.append(f"{title}: {value}")

    parts, facts["tree"], failure = ["\n".join(lines)], None, None
    depth = facts["littlestone"] if facts["littlestone"] is not None else int(facts["ranges"]["littlestone"][0])
    try:
        tree = theory.shattered_tree(H, depth, **limit)
    except theory.BudgetExceeded:
        failure = "no tree was found to draw; pass a larger --budget" if figure else None
    else:
        points = [(H.point_names or range(H.points))[point] for point in tree.points]
        leaves = [H.names[row] if H.names else f"h{row}" for row in tree.hypotheses]
        facts["tree"] = {"depth": depth, "points": points, "hypotheses": leaves}
        parts.append(str(tree))
        if figure:
            with drawing():
                destinations.write_figure(figure, tree.plot().figure)
    facts["files"] = destinations.written
    return Report("\n\n".join(parts + written(destinations.written)), facts, failure)
