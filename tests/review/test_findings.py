import pytest
from habits import module, reviewed, usual_code


def steps(answer):
    return [(each.line, each.kind, each.step, each.support, each.total) for each in answer]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return net.fetch(x)", ("keyword", "timeout=", 18, 20)),
        ("net.retry(x)", ("keyword", "attempts=", 20, 20)),
        ("link = net.connect(x)\nlink.send(x)", ("close", ".close()", 18, 20)),
        ("net.connect(x).send(x)", ("close", ".close()", 18, 20)),
        ("found = net.find(x)\nprint(found.name)", ("check", "check", 20, 20)),
        ("task = net.spawn(x)", ("call", ".start()", 20, 20)),
        ("net.sleep(x)", ("await", "await", 20, 20)),
        ("net.clean(x)", ("result", "result", 20, 20)),
    ],
)
def test_a_step_that_nearly_all_similar_places_take_is_reported(review, body, expected):
    assert steps(review(module(body))) == [(3, *expected)]


def test_a_finding_shows_a_place_that_takes_the_step(review, engine):
    (finding,) = review(module("link = net.connect(x)\nlink.send(x)"))
    assert finding.message == "Does not close the result of `net.connect`; 18 of 20 similar places do."
    assert (finding.path, finding.function, finding.text) == ("mine.py", "mine", "link = net.connect(x)")
    assert finding.example_code.endswith("link.close()")
    source = engine.source(finding.example.repository, finding.example.path).text
    assert "net.connect(" in source.split("\n")[finding.example.line - 1]


def test_a_subclass_is_held_to_the_usual_overrides(review):
    code = "import net\nclass Mine(net.Plugin):\n    def setup(self):\n        self.size = 0\n"
    assert steps(review(code)) == [(2, "override", "run", 20, 20), (3, "super", ".setup()", 20, 20)]
    for excused in (code.replace("Plugin", "Plugin, net.Mixin"), code + "class Leaf(Mine): pass\n"):
        assert "override" not in [each.kind for each in review(excused)]


@pytest.mark.parametrize(
    "body",
    [
        "return net.connect(x)",
        "link = net.connect(x)\nreturn link",
        "link = net.connect(x)\nyield link",
        "x.link = net.connect(x)",
        "x[0] = net.connect(x)",
        "link = net.connect(x)\nx.append(link)",
        "print(net.connect(x))",
        "global link\nlink = net.connect(x)",
        "with net.connect(x) as link:\n    link.send(x)",
        "link = net.connect(x)\nwith link:\n    link.send(x)",
        "if x:\n    link = net.connect(1)\nelse:\n    link = net.connect(2)\nlink.send()\nlink.close()",
        "link = net.connect(x)\ndef later():\n    link.send()\n    link.close()\nreturn later",
        "with net.connect(x) if x else x as link:\n    link.send(x)",
        "link = net.connect(x)\nlink.send(x)\nx.at_exit(link.close)",
        "return net.fetch(x, **x)",
        "return net.fetch(x, 5)",
        "try:\n    net.clean(x)\nexcept ValueError:\n    return",
        "net.sort(x)",
    ],
)
def test_it_stays_quiet_where_the_step_may_be_taken_in_another_way_or_is_not_usual(review, body):
    assert review(module(body)) == []


def test_an_ordinary_keyword_that_some_leave_out_needs_a_sign_of_a_slip(review):
    expected = [(3, "keyword", "queue=", 18, 20)]
    assert review(module("net.post(x)")) == []
    assert steps(review(module("net.post(x)\nnet.post(1, queue=x)"))) == expected
    assert steps(review(module("net.post(x)").replace("mine(x)", "mine(x, queue)"))) == expected
    assert review(module("net.post(x)\nnet.post(2)\nnet.post(1, queue=x)")) == []


def test_a_dropped_result_needs_the_word_of_several_repositories(review):
    assert review(module("net.clean(x)"), visible=["team0", "team1"]) == []


def test_a_result_that_is_kept_in_the_instance_may_be_closed_by_its_owner(review):
    assert not review("import net\nclass A:\n    def f(self):\n        self.link = net.connect(1)\n")


def test_the_files_own_indexed_copy_is_never_counted(review):
    """Of 20 places, 0 has the step and 19 lacks it."""
    edited = usual_code(0).replace(", timeout=0", "")
    for path in ("part0.py", "elsewhere/renamed.py"):
        assert steps(review(edited, path)) == []  # 17 of the other 19 are too few
        unchanged = review(usual_code(19), path.replace("0", "19"))
        assert [(each.support, each.total) for each in unchanged] == [(18, 19)] * 2


def test_copies_count_once_and_hidden_repositories_not_at_all(indexed):
    files = {f"part{n}.py": usual_code(n) for n in range(10)}
    engine = indexed(first=files, second=files, hidden={"a.py": usual_code(10)})
    mine = module("net.fetch(x)")
    assert steps(reviewed(engine, mine))[0][3:] == (11, 11)
    assert steps(reviewed(engine, mine, visible=["first", "second"]))[0][3:] == (10, 10)
    assert reviewed(engine, mine, visible=["hidden"]) == []


def test_similar_places_are_those_of_the_same_form(indexed):
    text = "import net\ndef t{0}(p):\n    return net.load(p{0}, 'text', encoding='utf-8')\n"
    data = "import net\ndef b{0}(p):\n    return net.load(p{0}, 'bytes')\n"
    engine = indexed({f"m{n}.py": (text if n % 2 else data).format(n) for n in range(50)})
    mine = module("y = net.load(x, 'bytes')\nreturn net.load(x, 'text')")
    assert steps(reviewed(engine, mine)) == [(4, "keyword", "encoding=", 20, 20)]
