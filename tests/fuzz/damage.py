"""An index with one damaged file. Each query gives the answer that it gave before, or names the damage."""

import json
import shutil
from contextlib import suppress

import idiomary
from idiomary.errors import IndexDamaged, IndexTooNew, ModelError
from tests.fuzz.mutations import mutate_bytes, mutate_json, showing
from tests.fuzz.queries import small_index

QUERIES = [
    lambda engine: [engine.uses(api) for api in ("json.load", "json.dump", "open", ".read", "np.mean")],
    lambda engine: engine.uses("json.laod"),
    lambda engine: engine.complete("jo"),
    lambda engine: engine.search("np.mean", k=1),
    lambda engine: engine.like("np.mean(a)", k=1),
    lambda engine: engine.source("shop", "store.py"),
    lambda engine: [(each.name, each.calls) for each in engine.status().repositories],
]


def damage(folder):
    whole = small_index(folder)
    expected = [query(idiomary.open(whole)) for query in QUERIES]
    names = sorted(path.relative_to(whole) for path in whole.rglob("*.*") if not path.name.startswith("."))
    copies = iter(range(2**63))

    def run_case(rng):
        index = shutil.copytree(whole, folder / str(next(copies)))  # a new place, as models are kept by path
        name = rng.choice(names)
        try:
            with showing(f"{name}: {spoil(rng, index / name, [whole / each for each in names])}"):
                check(idiomary.open(index))
                if rng.random() < 0.2:  # A writer must not make the damage look whole.
                    with suppress(IndexDamaged, IndexTooNew, ModelError):
                        idiomary.open(index).index(folder / "shop")
                    check(idiomary.open(index))
        finally:
            shutil.rmtree(index)

    def check(engine):
        for query, answer in zip(QUERIES, expected, strict=True):
            with suppress(IndexDamaged, IndexTooNew, ModelError):
                assert query(engine) == answer, "a wrong answer"

    return run_case


def spoil(rng, path, others):
    data, choice = path.read_bytes(), rng.random()
    if choice < 0.05:
        path.unlink()
        return "deleted"
    if choice < 0.15:
        shutil.copy(other := rng.choice(others), path)
        return f"swapped for {other.name}"
    if choice < 0.5 and path.suffix == ".json":
        path.write_text(json.dumps(mutate_json(rng, json.loads(data))))
        return "edited"
    if choice < 0.5:  # most of a small database is unused
        at = rng.choice([at for at, byte in enumerate(data[:50_000]) if byte])
        path.write_bytes(data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :])
        return f"a bit flipped at {at}"
    path.write_bytes(mutate_bytes(rng, data))
    return "mangled"
