import json
from dataclasses import replace

import pytest

import idiomary
from idiomary.errors import InvalidRequest, ModelError, SourceError
from idiomary.neural.model import SHIPPED, Model


def readers(name, count):
    """Functions that read JSON in the usual way, no two of them copies."""
    body = "def {0}{1}(path):\n    with open(path) as f:\n        return json.load(f, strict=False)\n"
    return "import json\n" + "".join(body.format(name, number) for number in range(count))


OTHERS = """
import json
import numpy as np
def bare(stream):
    return json.load(stream)
def plain(path):
    with open(path) as f:
        return json.load(f)
def centre(rows):
    matrix = np.asarray(rows, dtype=float)
    middle = np.median(matrix, axis=0)
    return np.subtract(matrix, middle)
"""


@pytest.fixture
def engine(indexed):
    return indexed(first=readers("read", 5), second={"a.py": readers("load", 4), "b.py": OTHERS})


@pytest.fixture
def other_model(tmp_path):
    model = Model.load(SHIPPED)
    replace(model, labels=model.labels[::-1].copy()).save(tmp_path / "other.safetensors")
    return tmp_path / "other.safetensors"


def test_a_run_that_reads_nothing_does_not_drop_the_embeddings(engine, tmp_path):
    with pytest.raises(SourceError, match="does not exist"):
        engine.index(tmp_path / "missing", embeddings=False)
    assert engine.search("json.load", method="neural").method == "neural"


def test_like_finds_a_call_among_many_smaller_ones_of_its_shape(indexed):
    crowd = "".join(f"def f{n}(a):\n    return a.other{n}()\n" for n in range(400))
    body = "".join(f"        {line}\n" for line in ("a = json.load(f)", "print(a, b)", "return a.flatten()"))
    wanted = f"def g(a, b):\n    with open(b) as f:\n{body}"
    engine = indexed(project={"crowd.py": crowd, "wanted.py": "import json\n" + wanted})
    (found,) = engine.like("return obj.flatten()").places
    assert (found.place.path, found.place.line, found.energy) == ("wanted.py", 6, 0)


def test_a_snippets_free_name_means_what_it_does_where_the_same_call_is_made(indexed):
    engine = indexed(
        {
            "fetch.py": "from urllib import request\nfrom odd import self\nrequest.urlopen(a)",
            "view.py": "class View:\n    def get(self, request):\n        self.log(request.get_host())",
        }
    )
    for code, path in [("self.log(request.get_host())", "view.py"), ("request.urlopen(url)", "fetch.py")]:
        assert [(each.place.path, each.energy) for each in engine.like(code).places] == [(path, 0)]


def test_mining_starts_from_what_many_repositories_call(indexed):
    house = {f"m{n}.py": "import house\nhouse.style()" for n in range(6)}
    engine = indexed(big=house, **dict.fromkeys("abc", "import json\njson.load(a)"))
    assert engine.corpus().most_called(2) == ["json.load", "house.style"]


def test_exact_is_the_default_and_hybrid_is_another_name_for_it(indexed):
    engine = indexed(
        first=readers("read", 9), second=readers("odd", 1).replace("False", "True"), third=OTHERS
    )
    answer = engine.search("json.load")
    (usual,) = [idiom for idiom in answer.idioms if "strict=False" in idiom.code]
    assert (answer.method, answer.notice, usual.support) == ("exact", "", 9)
    assert engine.search("json.load", method="hybrid") == answer


def test_a_rare_api_is_still_shown_by_its_own_uses(engine):
    idioms = engine.search("np.median").idioms
    assert idioms
    assert all("np.median(" in idiom.code and idiom.support == 1 for idiom in idioms)


@pytest.mark.parametrize("query", ["json.load", "json.load open"])
def test_neural_growth_stops_at_the_equilibrium(indexed, query):
    engine = indexed(first=readers("read", 40), second=OTHERS)
    answer = engine.search(query, method="neural", explain=True)
    *before, last = answer.stages
    assert before
    assert all(stage.reusability > stage.diversity for stage in before)
    assert [stage.size for stage in answer.stages] == list(range(before[0].size, last.size + 1))
    assert "with open(" in answer.idioms[0].code
    for idiom in answer.idioms:
        assert engine.uses(query, idiom=idiom.id).total >= idiom.support > 0


@pytest.mark.parametrize("query", ["json.JSONEncoder", "json.JSONEncoder json.dumps"])
def test_without_calls_neural_gives_the_ordinary_examples_and_says_so(indexed, query):
    encoder = "class E{0}(json.JSONEncoder):\n    def default(self, o):\n        return json.dumps(o, {0})\n"
    engine = indexed("import json\n" + "".join(map(encoder.format, range(4))))
    answer = engine.search(query, method="neural", explain=True)
    assert answer.idioms and answer.stages
    assert "needs calls" in answer.notice
    assert replace(answer, notice="") == engine.search(query, explain=True)


def test_explain_shows_reusability_falling_with_size(engine):
    stages = engine.search("json.load", method="exact", explain=True).stages
    assert (stages[0].size, stages[0].reusability, stages[0].diversity) == (1, 11, 1)
    assert stages[-1].reusability < 11
    assert engine.search("json.load").stages == []


def test_embeddings_can_be_left_out_added_and_replaced(write, tmp_path, other_model):
    engine, project = idiomary.open(tmp_path / "index"), write({"a.py": readers("read", 3), "b.py": OTHERS})
    engine.index(project, embeddings=False)
    answer = engine.search("json.load", method="neural")
    assert (answer.method, engine.status().model) == ("exact", "")
    assert "no embeddings" in answer.notice
    with pytest.raises(InvalidRequest, match="idiomary embed"):
        engine.like("json.load(f)")

    fresh = idiomary.open(tmp_path / "fresh")
    fresh.index(project)
    assert engine.embed() == fresh.status().model
    assert engine.like("json.load(f)") == fresh.like("json.load(f)")

    name = engine.embed(other_model)
    (project / "c.py").write_text(readers("later", 1))
    engine.index(project)
    assert name != fresh.status().model
    assert {segment.model for segment in engine.corpus().segments} == {name}


def test_an_index_refuses_a_model_that_did_not_make_its_embeddings(write, tmp_path, other_model):
    idiomary.open(tmp_path / "made").index(write({"a.py": readers("read", 3)}))
    index = (tmp_path / "made").rename(tmp_path / "index")
    (stored,) = (index / "models").iterdir()
    stored.write_bytes(other_model.read_bytes())
    with pytest.raises(ModelError, match="another model"):
        idiomary.open(index).search("json.load", method="neural")
    stored.unlink()
    with pytest.raises(ModelError, match=r"no model at .*idiomary embed"):
        idiomary.open(index).search("json.load", method="neural")
    idiomary.open(index).embed()
    assert idiomary.open(index).search("json.load", method="neural").method == "neural"


def test_like_finds_a_renamed_and_changed_snippet_without_its_imports(engine):
    snippet = "    m = np.asarray(xs, dtype=float)\r\n    mid = np.median(m, axis=1)\r\n"
    best = engine.like(snippet).places[0]
    assert (best.place.repository, best.place.path, best.place.line) == ("second", "b.py", 9)
    assert best.energy > 0
    assert engine.like(snippet.replace("axis=1", "axis=0")).places[0].energy == 0
    assert engine.like(snippet, repositories=["first"]).places == []


def test_like_shows_what_others_add(engine):
    additions = engine.like("return json.load(f)").additions
    assert "with open(" in additions[0].code
    assert [idiom.support for idiom in additions if "strict=False" in idiom.code] == [9]
    complete = engine.like(readers("mine", 1))
    assert [similar.energy for similar in complete.places] == [0] * 5
    assert complete.additions == []


@pytest.mark.parametrize("snippet", ["", "x = 1", "f(" * 60_000], ids=["empty", "no call", "too long"])
def test_like_refuses_what_it_cannot_match(engine, snippet):
    with pytest.raises(InvalidRequest, match="snippet"):
        engine.like(snippet)


def test_mine_finds_the_common_idiom_and_keeps_to_its_repositories(engine):
    (mined,) = engine.mine().idioms
    assert (mined.api, mined.idiom.support, mined.total_units) == ("json.load", 9, 11)
    assert engine.mine(repositories=["first"]).idioms[0].idiom.support == 5


def test_the_commands(write, tmp_path, command):
    project, index = write({"a.py": readers("read", 3), "b.py": OTHERS}), ("--index", tmp_path / "index")
    assert command("index", project, "--no-embeddings", *index).returncode == 0
    assert "no embeddings" in command("search", "json.load", "--method", "neural", *index).stderr
    assert command("embed", "--model", tmp_path / "missing", *index).returncode == 2
    assert command("embed", *index).returncode == 0
    assert "reusability" in command("search", "json.load", "--explain", *index).stdout
    assert "project/b.py:" in command("like", "-", *index, input="np.median(m, axis=0)").stdout
    assert json.loads(command("mine", "--json", *index).stdout)["idioms"][0]["api"] == "json.load"
    without_gpu = command("search", "json.load", "--device", "cuda", *index, env={"CUDA_VISIBLE_DEVICES": ""})
    assert (without_gpu.returncode, without_gpu.stdout) == (2, "")
    assert "cannot use the cuda device" in without_gpu.stderr
