from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmarks.prediction import evaluate, report
from benchmarks.usage.cases import load_cases
from benchmarks.usage.queries import SPLITS, Sampling, split_of
from benchmarks.usage.scoring import Example, Facts, Prediction, predict, score

LOAD = ("json.load",)
READER = "import json\ndef read(path):\n    with open(path) as f:\n        return json.load(f)\n"


def of_load(*facts: str) -> Facts:
    return frozenset(("json.load", fact) for fact in facts)


def shown(*codes: str) -> list[Prediction]:
    return [predict(Example(code, ["import json"]), LOAD) for code in codes]


def test_each_use_takes_its_closest_example() -> None:
    uses = Counter([of_load("0"), of_load("0", "open()", ".get()", ".pop()")])
    result = score(shown("json.load(f)", "json.load(open(path))", "json.load(f, cls=c)"), {"a": uses})
    assert result.closest == pytest.approx((1, (1 + 1 / 2) / 2, (1 + 2 / 3) / 2))
    assert result.together[:2] == pytest.approx((2 / 3, 3 / 5))


def test_repositories_weigh_the_same_however_many_uses_they_have() -> None:
    held_out = {"big": Counter({of_load("0"): 99}), "small": Counter([of_load("fp")])}
    assert score(shown("json.load(f)"), held_out).closest.f1 == 0.5


def test_several_calls_in_one_example_cost_precision() -> None:
    result = score(shown("json.load(f)\njson.load(fp=f)"), {"a": Counter([of_load("0")])})
    assert result.closest == pytest.approx((1 / 2, 1, 2 / 3))


@pytest.mark.parametrize(("code", "f1"), [("json.load()", 1), ("json.loads()", 0), ("json.load(", 0)])
def test_a_void_example_does_not_pass_for_a_bare_call(code: str, f1: float) -> None:
    assert score(shown(code), {"a": Counter([of_load()])}).closest.f1 == f1


@pytest.fixture
def corpus(tmp_path: Path) -> Path:
    for repository, files in {"mined": 3, "held": 1}.items():
        (tmp_path / "corpus" / repository).mkdir(parents=True)
        for number in range(files):
            (tmp_path / "corpus" / repository / f"{number}.py").write_text(READER)
    return tmp_path / "corpus"


def test_an_engine_is_scored_on_repositories_it_did_not_mine(corpus: Path) -> None:
    def search(apis: list[str], *, k: int, method: None, repositories: list[str]) -> SimpleNamespace:
        assert (apis, k, repositories) == (["json.load"], 5, ["mined"])
        return SimpleNamespace(idioms=[SimpleNamespace(code="load(f)", imports=["from json import load"])])

    [case] = cases = load_cases(corpus, Sampling(split_of(LOAD)))
    assert (case.group, case.held_out) == ("rare", {"held": Counter([of_load("0", "open()")])})
    assert case.baselines["random uses"].closest.f1 == 1
    assert case.baselines["frequent statements"].closest.f1 == pytest.approx(2 / 3)
    table = report(cases, {"trial": evaluate(SimpleNamespace(search=search), cases)})
    assert table.endswith("0.67x  -0.333 [-0.333, -0.333]")


def test_a_query_is_in_one_split_only(corpus: Path) -> None:
    assert sorted(len(load_cases(corpus, Sampling(split))) for split in SPLITS) == [0, 1]


def test_the_cache_follows_the_corpus(corpus: Path, tmp_path: Path) -> None:
    sampling, cache = Sampling(split_of(LOAD)), tmp_path / "cache"
    assert load_cases(corpus, sampling, cache) == load_cases(corpus, sampling, cache)
    (corpus / "held" / "0.py").write_text("import json\njson.load(fp=f)")
    [case] = load_cases(corpus, sampling, cache)
    assert case.held_out == {"held": Counter([of_load("fp")])}
