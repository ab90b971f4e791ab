"""Does a server stay free of errors, and keep its size, under load and while its index changes?

    python -m benchmarks.load CORPUS [--index INDEX]

It starts `idiomary serve --http` on loopback, with default settings and on a copy of the index. Each client
sends its next query as soon as it has an answer, so the server is saturated and the times are mostly waiting.
Meanwhile one repository is edited and indexed again through the server, 3 seconds after each update ends.
The exit status is 1 if anything failed or memory grew. Clients and server share the machine's cores.
"""

import argparse
import os
import random
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2

import idiomary
from benchmarks.load import memory, report
from benchmarks.load.editing import Editor
from benchmarks.load.traffic import Clients, Mix
from benchmarks.usage.corpus import repositories
from idiomary.serving.settings import positive
from tests.services.launching import Service


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a folder of repositories")
    parser.add_argument("--index", type=Path, help="its index, which is only copied (default: build one)")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--clients", type=positive, default=32)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    print(f"{len(os.sched_getaffinity(0))} cores, load average {os.getloadavg()[0]:.1f}")
    with TemporaryDirectory() as scratch:
        index, edited = Path(scratch, "index"), Path(scratch, "edited-under-load")
        if options.index:
            shutil.copytree(options.index, index)
        else:
            idiomary.open(index).index(repositories(options.corpus))
        status = idiomary.open(index).status()
        if not status.model:
            parser.error("the index has no embeddings; `idiomary embed` adds them")
        mix = Mix(options.corpus, [each.name for each in status.repositories], options.seed)
        start = time.monotonic()
        with Service(index=index, root=edited, http="127.0.0.1:0") as server:
            grpc, url = idiomary.connect(server.address), server.logged("portal")["url"]
            print(f"the server started in {time.monotonic() - start:.1f} s", flush=True)
            editor = Editor(edited, options.corpus, grpc, options.seed)
            limits = httpx2.Limits(max_connections=None, max_keepalive_connections=None)
            with httpx2.Client(base_url=url, limits=limits, timeout=None, trust_env=False) as http:
                return 0 if _passes(server, Clients(mix, grpc, http), editor, options) else 1


def _passes(server: Service, clients: Clients, editor: Editor, options: argparse.Namespace) -> bool:
    done, start, seconds = threading.Event(), time.monotonic(), 60 * options.minutes
    with ThreadPoolExecutor(options.clients + 2) as pool:
        watching = pool.submit(memory.watch, server.process.pid, done)
        editing = pool.submit(editor.keep_editing, done)
        asking = [
            pool.submit(clients.keep_asking, random.Random(f"{options.seed} {number}"), done)
            for number in range(options.clients)
        ]
        try:
            time.sleep(seconds)
        finally:
            done.set()
    queries, updates = [outcome for each in asking for outcome in each.result()], editing.result()
    report.show_times(queries, updates, time.monotonic() - start)
    report.show_memory(samples := [each for each in watching.result() if each.seconds < seconds])
    report.show_errors(failed := [each for each in queries + updates if each.error])
    complaints = server.events("bug") + server.events("not ready")
    for entry in complaints[:3]:
        print(f"the server logged: {entry.get('traceback') or entry}")
    if seconds < memory.MIN_SECONDS:
        print(f"memory: a verdict needs a run of {memory.MIN_SECONDS // 60} minutes")
        return not failed and not complaints
    growth = memory.growth(samples)
    verdict = "GROWS" if growth > memory.MAX_GROWTH else "no growth"
    print(f"memory: {verdict}; last third {growth:+.1%} on the middle third, limit {memory.MAX_GROWTH:+.0%}")
    return not failed and not complaints and growth <= memory.MAX_GROWTH


if __name__ == "__main__":
    raise SystemExit(main())
