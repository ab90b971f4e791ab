"""What do a completion and a results page cost over HTTP, against `rg -n` in the same run?

    python -m benchmarks.portal INDEX CORPUS

Names are drawn in proportion to their use. Each is typed key by key from its second letter, and then searched
for. A request is timed on its first run only, in a server that other names have warmed. A page's rendering is
what the server reports; the whole request adds the search, the profile and HTTP.
"""

import argparse
import os
import time
from pathlib import Path
from statistics import median

import httpx2
import numpy as np

from benchmarks.timing.figures import show_ratio
from benchmarks.timing.peers import list_lines
from benchmarks.timing.workload import Workload, draw_workload
from tests.services.launching import Service

RG_EVERY = 10


def measure(client: httpx2.Client, corpus: Path, workload: Workload) -> None:
    def timed(path: str, **parameters: str) -> tuple[float, httpx2.Response]:
        start = time.perf_counter()
        response = client.get(path, params=parameters).raise_for_status()
        return (time.perf_counter() - start) * 1000, response

    list_lines(corpus, "len")  # brings the files into the page cache
    for query in workload.warm_up:
        timed("/search", q=" ".join(query), read="names")
    completions: dict[str, float] = {}
    pages, renderings, listings, empty = [], [], [], 0
    for number, (name,) in enumerate(dict.fromkeys(workload.single)):
        for prefix in (name[:length] for length in range(2, len(name) + 1)):
            if prefix not in completions:
                completions[prefix], _ = timed("/api/v1/complete", prefix=prefix)
        milliseconds, page = timed("/search", q=name)
        pages.append(milliseconds)
        renderings.append(float(page.headers["server-timing"].partition("dur=")[2]))
        empty += "<article" not in page.text
        if number % RG_EVERY == 0:
            listings.append(1000 * list_lines(corpus, name))

    yardstick, keystrokes = median(listings), list(completions.values())
    show_ratio("completion, median / rg", median(keystrokes), yardstick, "ms", limit=0.1)
    show_ratio("page rendering, median / rg", median(renderings), yardstick, "ms", limit=0.1)
    print(f"whole page request: median {median(pages):.1f} ms = {median(pages) / yardstick:.3f}x rg")
    for label, times in (("completions", keystrokes), ("whole page requests", pages)):
        print(f"{len(times)} {label}: p95 {np.percentile(times, 95):.1f} ms, slowest {max(times):.1f} ms")
    print(f"{empty} pages had no example")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("index", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--queries", type=int, default=150)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print(f"{len(os.sched_getaffinity(0))} cores, load average {os.getloadavg()[0]:.1f}")
    workload = draw_workload(options.corpus, options.queries, options.seed)
    with (
        Service(index=options.index, http="127.0.0.1:0") as server,
        httpx2.Client(base_url=server.logged("portal")["url"], timeout=None, trust_env=False) as client,
    ):
        measure(client, options.corpus, workload)


if __name__ == "__main__":
    main()
