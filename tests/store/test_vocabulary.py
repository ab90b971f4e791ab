import random

import pyarrow as pa
from rapidfuzz.distance import OSA

from idiomary.store.vocabulary import Vocabulary


def test_the_quick_filter_keeps_every_word_that_is_near_and_drops_most_others():
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdeFGhijk_1é读", k=rng.randint(0, 9))) for _ in range(3000)]
    vocabulary, found, kept = Vocabulary(pa.array(words)), 0, 0
    for typed in words[:100]:
        near = {each for each in words if OSA.normalized_distance(typed, each, processor=str.lower) <= 0.35}
        candidates = set(vocabulary.near(typed, 0.35).to_pylist())
        assert near <= candidates
        found, kept = found + len(near - {typed}), kept + len(candidates)
    assert 0 < found < kept < 100 * len(words) / 5


def test_words_are_completed_in_any_case():
    vocabulary = Vocabulary(pa.array(["Load", "dump", "loads", "lo", "LOAD"]))
    assert sorted(vocabulary.starting("lOa").tolist()) == [0, 2, 4]
