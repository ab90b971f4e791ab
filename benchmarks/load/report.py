"""Prints what a run measured."""

from collections import Counter
from itertools import groupby
from statistics import median

import numpy as np

from benchmarks.load.memory import Sample
from benchmarks.load.traffic import SHARES, Outcome


def show_times(queries: list[Outcome], updates: list[Outcome], seconds: float) -> None:
    answered = [each for each in queries if not each.error]
    rows = {feature: [each for each in answered if each.feature == feature] for feature in SHARES}
    rows |= {
        f"all over {way}": [each for each in answered if each.transport == way] for way in ("gRPC", "JSON")
    }
    rows["all queries"] = answered
    rows["updates"] = [each for each in updates if each.feature == "update" and not each.error]
    print(f"\n{'':16}{'done':>8}{'a second':>10}{'p50 ms':>9}{'p99 ms':>9}{'max ms':>9}")
    for label, outcomes in rows.items():
        times = np.percentile([1000 * each.seconds for each in outcomes], [50, 99, 100]) if outcomes else []
        figures = "".join(f"{time:9,.0f}" for time in times)
        print(f"{label:16}{len(outcomes):8,}{len(outcomes) / seconds:10.1f}{figures}")


def show_memory(samples: list[Sample]) -> None:
    print(f"\n{'minute':8}{'anonymous MiB':>15}{'its peak':>10}{'mapped MiB':>12}")
    for minute, group in groupby(samples, lambda each: int(each.seconds // 60) + 1):
        _, anonymous, mapped = zip(*group, strict=True)
        print(f"{minute:<8}{median(anonymous):15,.0f}{max(anonymous):10,.0f}{median(mapped):12,.0f}")


def show_errors(failed: list[Outcome]) -> None:
    print(f"\nerrors: {len(failed)}")
    example = {each.error: each for each in failed}
    for kind, count in Counter(each.error for each in failed).most_common():
        print(f"{count:8,} {kind}, as in {example[kind].feature}: {example[kind].message}")
