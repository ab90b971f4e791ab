import difflib
import json

import pytest
from habits import module, usual_code

import idiomary
from idiomary.engine.requests import ReviewedFile
from idiomary.errors import InvalidRequest


def steps(answer):
    return [(each.line, each.kind, each.step, each.support, each.total) for each in answer.findings]


def diff_of(path, before, after, context=3):
    lines = (text.splitlines(keepends=True) for text in (before, after))
    return "".join(difflib.unified_diff(*lines, f"a/{path}", f"b/{path}", n=context))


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
        ("net.Text(x).clean()", ("result", "result", 20, 20)),
        ("net.LinkError(x)", ("result", "result", 20, 20)),
        ("net.retry(x, pause=1)", ("keyword", "attempts=", 20, 20)),
    ],
)
def test_a_step_that_nearly_all_similar_places_take_is_reported(review, body, expected):
    assert steps(review(module(body))) == [(3, *expected)]


def test_new_code_is_held_by_default_only_to_steps_whose_lack_has_a_cost(review):
    costly = "net.fetch(x).read()\nnet.connect(x).send(x)\nnet.sleep(x)\nnet.LinkError(x)"
    ordinary = "net.retry(x)\ntask = net.spawn(x)\nnet.Text(x).clean()"
    assert [each.line for each in review(module(f"{costly}\n{ordinary}"), all_steps=False).findings] == [
        3,
        4,
        5,
        6,
    ]
    assert len(review(module(ordinary)).findings) == 3


def test_a_finding_shows_a_place_that_takes_the_step(review, engine):
    (finding,) = review(module("link = net.connect(x)\nlink.send(x)")).findings
    assert finding.message == "Does not close the result of `net.connect`; 18 of 20 similar places do."
    assert (finding.path, finding.function, finding.text) == ("mine.py", "mine", "link = net.connect(x)")
    assert finding.example_code.endswith("link.close()")
    source = engine.source(finding.example.repository, finding.example.path).text
    assert "net.connect(" in source.split("\n")[finding.example.line - 1]


def test_a_subclass_is_held_to_the_usual_overrides(review):
    code = "import net\nclass Mine(net.Plugin):\n    def setup(self):\n        self.size = 0\n"
    assert steps(review(code)) == [(2, "override", "run", 20, 20), (3, "super", ".setup()", 20, 20)]
    registered = code.replace("class", "@net.register('mine')\nclass")
    assert "override" in [each.kind for each in review(registered).findings]
    for excused in (code.replace("Plugin", "Plugin, net.Mixin"), code + "class Leaf(Mine): pass\n"):
        assert "override" not in [each.kind for each in review(excused).findings]


@pytest.mark.parametrize(
    "body",
    [
        "return net.connect(x)",
        "link = net.connect(x)\nreturn link",
        "link = net.connect(x)\nyield link",
        "x.link = net.connect(x)",
        "link = x[0] = net.connect(x)",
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
        "try:\n    net.Text(x).clean()\nexcept ValueError:\n    return",
        "net.sort(x)",
        "net.parse(x)",
    ],
)
def test_it_stays_quiet_where_the_step_may_be_taken_in_another_way_or_is_not_usual(review, body):
    assert review(module(body)).findings == []


def test_an_ordinary_keyword_that_some_leave_out_needs_a_sign_of_a_slip(review):
    expected = [(3, "keyword", "queue=", 18, 20)]
    assert review(module("net.post(x)")).findings == []
    assert steps(review(module("net.post(x)").replace("mine(x)", "mine(x, queue)"))) == expected


@pytest.mark.parametrize("path", ["mine.py", "tests/test_mine.py"])
def test_a_step_that_an_edit_removes_is_reported_where_it_was(engine, path):
    def lines(after):
        before = module("net.post(x)\nnet.post(1, queue=x)")
        return [
            each.line for each in engine.review([ReviewedFile(path, module(after), before=before)]).findings
        ]

    assert lines("net.post(x)\nnet.post(1)") == [4]
    assert lines("net.post(x)\nnet.post(1, queue=x)\nnet.post(2)") == []
    assert lines("net.post(x)") == []


def test_the_indexed_copy_shows_what_an_edit_removed(indexed):
    posts = {f"post{n}.py": module(f"net.post({n}{', queue=x' * (n < 20)})") for n in range(21)}
    engine = indexed(posts)
    edited = posts["post0.py"].replace(", queue=x", "")
    assert steps(engine.review([ReviewedFile("post0.py", edited)])) == [(3, "keyword", "queue=", 19, 20)]
    assert engine.review([ReviewedFile("other.py", module("net.post(x)"))]).findings == []


@pytest.mark.parametrize(
    ("body", "other", "step"),
    [
        ("job = net.job({})\njob.start()", "x.job = net.job({})", ("call", ".start()")),
        ("net.job({}, queue=x)", "net.job({}, **x)", ("keyword", "queue=")),
    ],
)
def test_places_that_may_take_a_step_elsewhere_do_not_hide_a_habit(indexed, body, other, step):
    engine = indexed({f"job{n}.py": module((body if n < 12 else other).format(n)) for n in range(20)})
    edit = ReviewedFile("mine.py", module("job = net.job(x)"), before=module(body.format("x")))
    assert steps(engine.review([edit])) == [(3, *step, 12, 12)]


def test_a_dropped_result_needs_the_word_of_several_repositories(engine):
    mine = [ReviewedFile("mine.py", module("net.Text(x).clean()"))]
    assert engine.review(mine, visible=["team0", "team1"]).findings == []


def test_a_test_may_leave_out_any_step_but_an_await(engine):
    bodies = "net.sleep(x)", "with x.raises():\n    net.sleep(x)", "net.connect(x).send(x)", "net.retry(x)"
    answer = engine.review(
        [ReviewedFile(f"tests/test_{n}.py", module(each)) for n, each in enumerate(bodies)]
    )
    assert [(each.path, each.kind) for each in answer.findings] == [("tests/test_0.py", "await")]


def test_a_result_that_is_kept_in_the_instance_may_be_closed_by_its_owner(review):
    assert not review("import net\nclass A:\n    def f(self):\n        self.link = net.connect(1)\n").findings


def test_the_files_own_indexed_copy_is_never_counted(review):
    """Of 20 places, 0 has the step and 19 lacks it."""
    edited = usual_code(0).replace(", timeout=0", "")
    for path in ("part0.py", "elsewhere/renamed.py"):
        assert steps(review(edited, path)) == []  # 17 of the other 19 are too few
        unchanged = review(usual_code(19), path.replace("0", "19"))
        assert [(each.support, each.total) for each in unchanged.findings] == [(18, 19)] * 2


def test_copies_count_once_and_hidden_repositories_not_at_all(indexed):
    files = {f"part{n}.py": usual_code(n) for n in range(10)}
    engine = indexed(first=files, second=files, hidden={"a.py": usual_code(10)})
    mine = [ReviewedFile("mine.py", module("net.fetch(x)"))]
    assert steps(engine.review(mine))[0][3:] == (11, 11)
    assert steps(engine.review(mine, visible=["first", "second"]))[0][3:] == (10, 10)
    assert engine.review(mine, visible=["hidden"]).findings == []


def test_similar_places_are_those_of_the_same_form(indexed):
    text = "import net\ndef t{0}(p):\n    return net.load(p{0}, 'text', encoding='utf-8')\n"
    data = "import net\ndef b{0}(p):\n    return net.load(p{0}, 'bytes')\n"
    engine = indexed({f"m{n}.py": (text if n % 2 else data).format(n) for n in range(50)})
    mine = ReviewedFile("mine.py", module("y = net.load(x, 'bytes')\nreturn net.load(x, 'text')"))
    assert steps(engine.review([mine])) == [(4, "keyword", "encoding=", 20, 20)]


@pytest.mark.parametrize(
    ("body", "is_silenced"),
    [
        ("net.retry(x)  # idiomary: ignore", True),
        ("net.retry(\n    x,  # once is enough; idiomary: ignore[attempts]\n)", True),
        ("# idiomary: ignore[keyword, close]\nnet.retry(x)", True),
        ("net.retry(x)  # idiomary: ignore[timeout]", False),
        ("print(x)  # idiomary: ignore\nnet.retry(x)", False),
    ],
)
def test_a_comment_silences_a_finding(review, body, is_silenced):
    answer = review(module(body))
    assert (len(answer.findings), answer.silenced) == (not is_silenced, is_silenced)


@pytest.mark.parametrize("context", [0, 3])
def test_a_diff_reports_only_what_it_brings_in(engine, context):
    before = module("net.retry(x)\nlink = net.connect(x)\nlink.send(x)\nlink.close()\nprint(x)")
    after = "\n" + before.replace("    link.close()\n", "")
    diff = diff_of("mine.py", before, after, context)
    for text in (before, after):
        assert steps(engine.review([ReviewedFile("mine.py", text)], diff=diff)) == [
            (5, "close", ".close()", 18, 20)
        ]
    assert engine.review([ReviewedFile("mine.py", after, before=before)]).findings[0].line == 5


def test_a_diff_alone_is_applied_to_the_indexed_copy(engine):
    diff = diff_of("part3.py", usual_code(3), usual_code(3).replace(", attempts=3", ""))
    assert [each[1:] for each in steps(engine.review(diff=diff))] == [("keyword", "attempts=", 19, 19)]
    (problem,) = engine.review(diff=diff.replace("part3", "part4")).problems
    assert "fits no indexed file" in problem.reason


def test_files_as_they_are_saved_give_the_same_findings(review):
    code = module("net.retry(x)")
    assert review("\ufeff" + code.replace("\n", "\r\n")) == review(code)
    cells = [{"cell_type": "markdown", "source": "Hi"}, {"cell_type": "code", "source": code}]
    (finding,) = review(json.dumps({"nbformat": 4, "cells": cells}), "mine.ipynb").findings
    assert (finding.cell, finding.line) == (2, 3)


def test_what_cannot_be_read_is_named(review, engine):
    answer = review(module("net.retry(x)") + "def broken(:\n")
    assert len(answer.findings) == 1
    assert [(each.reason, each.partly_read) for each in answer.problems] == [
        ("syntax error near line 4", True)
    ]
    assert (review("x", "notes.txt").files, review("{", "a.ipynb").files) == (0, 0)
    with pytest.raises(InvalidRequest, match="limit"):
        review("#" * 4_000_001)
    with pytest.raises(InvalidRequest, match="not a unified diff"):
        engine.review(diff="print(1)\n")


def test_it_needs_embeddings(write, tmp_path):
    engine = idiomary.open(tmp_path / "index")
    engine.index(write({"a.py": "print(1)"}), embeddings=False)
    with pytest.raises(InvalidRequest, match="idiomary embed"):
        engine.review([ReviewedFile("a.py", "print(1)")])
