"""Prints a measurement beside its yardstick and its target, if it has one."""


def show(label: str, value: float, unit: str, *, limit: float | None = None) -> None:
    _print(label, f"{number(value)} {unit}", value, limit, f" {unit}")


def show_ratio(label: str, value: float, yardstick: float, unit: str, *, limit: float | None = None) -> None:
    ratio = value / yardstick
    _print(label, f"{number(value)} / {number(yardstick)} {unit} = {ratio:.3f}x", ratio, limit, "x")


def number(value: float) -> str:
    """Three digits, or all before the point."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _print(label: str, figure: str, value: float, limit: float | None, unit: str) -> None:
    verdict = "" if limit is None else f"target {f'{limit:g}{unit}':7}{'met' if value <= limit else 'MISSED'}"
    print(f"{label:45} {figure:35} {verdict}".rstrip(), flush=True)
