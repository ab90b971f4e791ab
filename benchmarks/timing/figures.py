"""Prints a measurement beside its yardstick and its target."""


def show(label: str, value: float, unit: str, *, limit: float) -> None:
    _print(label, f"{value:.4g} {unit}", f"{limit:g} {unit}", met=value <= limit)


def show_ratio(label: str, value: float, yardstick: float, unit: str, *, limit: float) -> None:
    ratio = value / yardstick
    _print(label, f"{value:.4g} / {yardstick:.4g} {unit} = {ratio:.3f}x", f"{limit:g}x", met=ratio <= limit)


def _print(label: str, figure: str, target: str, *, met: bool) -> None:
    print(f"{label:38}{figure:32}target {target:7}{'met' if met else 'MISSED'}", flush=True)
