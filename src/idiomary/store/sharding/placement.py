"""Which worker holds which segment: rendezvous hashing (Thaler and Ravishankar), with a spare.

Each segment ranks the workers by a hash of both their names, and the first two hold it. So a worker that
comes or goes changes only the pairs that it is in. Hashing alone deals a few dozen segments unevenly, so of
the two, the second is the owner where the first would have well over its share.
"""

from collections import Counter
from collections.abc import Collection, Mapping

from xxhash import xxh3_64_intdigest

HOLDERS = 2  # the owner and its spare
_MAX_LOAD = 1.15  # of an even share


def ranked(segment: str, workers: Collection[str]) -> list[str]:
    return sorted(workers, key=lambda worker: xxh3_64_intdigest(f"{segment} {worker}".encode()))


def deal(sizes: Mapping[str, int], workers: Collection[str]) -> dict[str, list[str]]:
    """For each segment: its owner, its spare, and the other workers in the order in which they step in."""
    rankings = {segment: ranked(segment, workers) for segment in sizes}
    if len(workers) < HOLDERS:
        return rankings
    loads: Counter[str] = Counter()
    for segment, ranking in rankings.items():
        loads[ranking[0]] += sizes[segment]
    limit, is_settled = _MAX_LOAD * loads.total() / len(workers), False
    while not is_settled:  # each swap lowers the sum of the loads' squares, so this ends
        is_settled = True
        for segment in sorted(sizes):
            ranking, size = rankings[segment], sizes[segment]
            owner, spare = ranking[:HOLDERS]
            if size and max(loads[spare] + size, limit) < loads[owner]:
                ranking[:HOLDERS], is_settled = (spare, owner), False
                loads.update({owner: -size, spare: size})
    return rankings
