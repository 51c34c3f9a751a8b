"""Timings as Markdown, each judged against its goals."""

from collections import Counter
from dataclasses import dataclass

from case import INTERFACES, Case, Cost, Peer

MOST_GROWTH = 12


@dataclass(frozen=True)
class Timing:
    ours: Cost
    peers: list[tuple[Peer, float]]  # with their seconds


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def megabytes(memory: float) -> str:
    return f"{memory / 1e6:.{int(memory < 1e6)}f} MB"


def times(ratio: float) -> str:
    """Rounded down, so that no miss looks like its goal."""
    digits = 0 if ratio >= 20 else 1 if ratio >= 0.1 else 2 if ratio >= 0.01 else 3
    return f"{int(ratio * 10**digits) / 10**digits:.{digits}f}x"


def bold_unless(met: bool, text: str) -> str:
    return text if met else f"**{text}**"


class Tables:
    """Makes rows, and counts the goals that they meet and miss."""

    def __init__(self) -> None:
        self.goals: Counter[tuple[str, bool]] = Counter()
        self.missed_only_beside_r = 0
        self._usual: dict[str, dict[str, Timing]] = {}

    def row(self, case: Case, timings: dict[str, Timing]) -> dict[str, str]:
        cells = {"Job": case.name, "Input": case.size}
        for interface, timing in timings.items():
            cells[interface] = self._cost(timing.ours, case.limits.get(interface))
            cells[f"{interface}: peers"] = self._ratios(timing)
        if case.scale == "usual":
            self._usual[case.name] = timings
        elif case.scale == "tenfold" and case.name in self._usual:
            cells["Growth"] = self._growth(self._usual[case.name], timings)
        return cells

    def summary(self) -> str:
        counts = [
            f"- {kind}: {self.goals[kind, True]} met, {self.goals[kind, False]} missed"
            + f" ({self.missed_only_beside_r} of them only beside R)" * (kind == "Ratios to peers")
            for kind in ("Ratios to peers", "Limits", "Growth")
        ]
        met = sum(count for (_, is_met), count in self.goals.items() if is_met)
        return "\n".join([f"{met} goals were met and {self.goals.total() - met} missed.", "", *counts])

    def _cost(self, cost: Cost, limit: Cost | None) -> str:
        parts = []
        for value, most, written in zip(cost, limit or (None, None), (duration, megabytes), strict=True):
            if value is not None and most is not None:
                self.goals["Limits", value < most] += 1
                parts.append(bold_unless(value < most, f"{written(value)} (limit {written(most)})"))
            elif value is not None:
                parts.append(written(value))
        return ", ".join(parts)

    def _ratios(self, timing: Timing) -> str:
        """The fastest peer first. Together they make one goal."""
        parts, missed = [], []
        for peer, seconds in sorted(timing.peers, key=lambda each: (each[0].goal is None, each[1])):
            ratio = seconds / timing.ours.seconds
            text = f"{times(ratio)} {peer.name}"
            if peer.goal is None:
                parts.append(f"*{text}*")
                continue
            parts.append(bold_unless(ratio >= peer.goal, text) + f" (goal {peer.goal}x)" * (peer.goal != 2))
            missed += [peer] * (ratio < peer.goal)
        if any(peer.goal for peer, _ in timing.peers):
            self.goals["Ratios to peers", not missed] += 1
            self.missed_only_beside_r += bool(missed) and all(peer.in_r for peer in missed)
        return "; ".join(parts)

    def _growth(self, usual: dict[str, Timing], tenfold: dict[str, Timing]) -> str:
        """Of time and of memory, through the interface where each grows most."""
        parts = []
        for index, kind in enumerate(("time", "memory")):
            costs = {name: (usual[name].ours[index], each.ours[index]) for name, each in tenfold.items()}
            growths = [(after / before, name) for name, (before, after) in costs.items() if before]
            if growths:
                growth, interface = max(growths)
                met = growth <= MOST_GROWTH
                self.goals["Growth", met] += 1
                parts.append(f"{kind} {growth:.1f}x" if met else f"**{kind} {growth:.1f}x ({interface})**")
        return ", ".join(parts)


def markdown(rows: list[dict[str, str]]) -> str:
    """Without the columns that are empty, and with a job's name only on its first row."""
    keys = ["Job", "Input", *(key for name in INTERFACES for key in (name, f"{name}: peers")), "Growth"]
    keys = [key for key in keys if any(row.get(key) for row in rows)]
    lines = [["Peers" if key.endswith("peers") else key for key in keys], ["---"] * len(keys)]
    for above, row in zip([{}, *rows], rows, strict=False):
        cells = row | ({"Job": ""} if row["Job"] == above.get("Job") else {})
        lines.append([cells.get(key, "") for key in keys])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
