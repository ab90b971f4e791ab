import json

import numpy as np
import pytest

import idiomary
from idiomary.ask.components import key
from idiomary.ask.inventory import Inventory
from idiomary.engine.answers import Place
from idiomary.engine.ask import ask, assistant_for
from idiomary.errors import InvalidRequest, NotFound

QUESTIONS = ["pay money back", "squeeze an invoice", "count the drawer", "take every item out of a basket"]


def apis(engine, question, **options):
    return [match.api for match in engine.ask(question, **options).matches]


def test_a_match_has_its_public_name_definition_and_idiom(engine):
    match = engine.ask("give a customer their money back").matches[0]
    assert (match.api, match.uses) == ("shop.refund", 1)
    assert match.signature == "refund(order, amount=None) -> bool"
    assert match.summary == "Pay a customer's money back."
    assert match.source == Place("shop", "shop/_orders.py", 30)
    assert "shop.refund(order, amount=0)" in match.idiom.code


@pytest.mark.parametrize(
    ("question", "api", "signature"),
    [
        ("goods that a customer buys", "shop.Basket", "Basket(currency: str='EUR')"),
        ("price with tax", "shop.Basket.total", "total"),
        ("put an item in", "shop.Basket.add", "add(item, *, count=1)"),
        ("take every item out", "shop._orders.Container.empty", "empty()"),  # not by its subclass
        ("issue a voucher", "shop.refund", "refund(order, amount=None) -> bool"),
        ("shipping labels", "shop._orders.print_shipping_label", "print_shipping_label(parcel)"),
        ("squeeze the invoice `pdf`", "zlib.compress", ""),  # by a comment
        ("current working directory", "os.getcwd", ""),  # by translation
    ],
)
def test_every_kind_of_component_is_found(engine, question, api, signature):
    match = engine.ask(question).matches[0]
    assert (match.api, match.signature) == (api, signature)
    assert (match.source is None) == (not signature)
    assert engine.search(api).total_uses == match.uses


@pytest.mark.parametrize(
    "question", ["bake a chocolate cake", "feed the giraffe", "???", "to the", "как вернуть деньги", "\ud800"]
)
def test_a_question_that_matches_nothing_says_so(engine, question):
    answer = engine.ask(question)
    assert answer.matches == []
    assert answer.note.startswith("Nothing here matches")


def test_a_match_counts_every_kind_of_use_and_those_on_subclasses(indexed):
    library = """
        class Job:
            def perform(self):
                "Carry out the scheduled work."
            @property
            def deadline(self):
                "The moment by which it must finish."
        def retried(function):
            "Try again after a failure."
    """
    user = """
        from jobs import Job, retried
        class Mail(Job):
            @retried
            def perform(self): return self.deadline
        class Sweep(Job): pass
        Mail().perform(), Sweep().perform(), Sweep().perform()
    """
    engine = indexed({"jobs.py": library, "user.py": user})
    expected = {
        "carry out scheduled work": ("jobs.Job.perform", 4),
        "moment to finish by": ("jobs.Job.deadline", 1),
        "try again after failure": ("jobs.retried", 1),
    }
    found = {question: engine.ask(question).matches[0] for question in expected}
    assert {question: (match.api, match.uses) for question, match in found.items()} == expected


def test_a_question_may_be_in_the_language_of_the_docstrings(indexed):
    engine = indexed('def quotes():\n    """获取股票历史行情"""\n\ndef funds():\n    """基金净值"""')
    assert apis(engine, "股票的历史行情")[0] == "main.quotes"


@pytest.mark.parametrize(
    ("question", "kept"),
    [("sort `df2` by 'age'", "sort pandas data frame by"), ("load 'old/sales.csv' as `x`", "load csv as")],
)
def test_quoted_data_tells_only_its_kind(engine, question, kept):
    assert [word.text for word in assistant_for(engine.corpus()).read(question).words] == kept.split()


def test_a_long_question_is_cut_with_a_note(engine):
    answer = engine.ask("pay money back to a customer for an order " + " ".join(map(str, range(40))))
    assert answer.matches[0].api == "shop.refund"
    assert "first 24" in answer.note


@pytest.mark.parametrize(
    ("question", "k", "message"), [(" ", 1, "ask a"), ("a" * 2001, 1, "2,000"), ("pay", 0, "k must")]
)
def test_bad_requests(engine, question, k, message):
    with pytest.raises(InvalidRequest, match=message):
        engine.ask(question, k=k)


def test_libraries_limit_the_answer(engine):
    assert apis(engine, "squeeze the invoice", libraries=["zlib"]) == ["zlib.compress"]
    assert apis(engine, "pay money back", libraries=["zlib"]) == []
    with pytest.raises(NotFound, match="no library named 'zlib'"):
        engine.ask("compress", libraries=["zlib"], repositories=["till"])


@pytest.mark.parametrize("name", ["shop", "till"])
def test_a_scope_answers_as_an_index_of_that_repository_alone(engine, indexed, repositories, name):
    alone = indexed(**{name: repositories[name]})
    for question in QUESTIONS:
        assert ask(engine.corpus([name]), question) == alone.ask(question)


def test_a_filter_keeps_the_names_that_a_library_gives(engine):
    matches = engine.ask("empty a basket", repositories=["till"]).matches
    assert ("shop._orders.Container.empty", 1) in [(match.api, match.uses) for match in matches]


def test_an_updated_index_answers_as_a_fresh_one(write, tmp_path):
    files = {
        f"m{n}.py": f'def weigh{n}(parcel):\n    """Weigh a parcel."""\n    len(parcel)\n' for n in range(9)
    }
    folder = write(files)
    updated, fresh = idiomary.open(tmp_path / "updated"), idiomary.open(tmp_path / "fresh")
    updated.index(folder)
    assert len(apis(updated, "weigh a parcel", libraries=["m0", "m1"])) == 2
    (folder / "m0.py").write_text('def stamp():\n    """Stamp a parcel."""\n')
    (folder / "m1.py").unlink()
    updated.index(folder)
    fresh.index(folder)
    assert apis(updated, "stamp a parcel")[0] == "m0.stamp"
    assert updated.ask("weigh a parcel") == fresh.ask("weigh a parcel")
    updated.compact()
    assert updated.ask("weigh a parcel") == fresh.ask("weigh a parcel")
    updated.remove("project")
    assert apis(updated, "weigh a parcel") == []


def test_the_command(command, write, tmp_path):
    folder = write({"post.py": 'def weigh(parcel):\n    """Find how heavy a parcel is."""\n\nweigh(1)\n'})
    options = ["--index", tmp_path / "index", "--in", folder]
    shown = command("ask", "how heavy is", "a parcel", *options)
    assert shown.stdout.startswith("# 1. post.weigh, 1 use\n# weigh(parcel)\n# Find how heavy a parcel is.\n")
    match = json.loads(command("ask", "heavy parcel", "--json", *options).stdout)["matches"][0]
    assert (match["api"], match["source"]["line"], match["idiom"]["code"]) == ("post.weigh", 1, "weigh(1)")
    nothing = command("ask", "bake a cake", *options)
    assert (nothing.returncode, nothing.stdout) == (1, "")
    assert "bake, cake" in nothing.stderr


def test_popularity_stops_growing_with_the_number_of_repositories(indexed):
    def breadth(count):
        files = [(f"r{n % count}", f"m{n}.py") for n in range(60)]
        repositories = {name: {path: "len(a)" for own, path in files if own == name} for name, _ in files}
        usage = Inventory.of(indexed(**repositories).corpus()).usage
        return usage.breadth[np.array([key("builtins", "len")], np.uint64)][0]

    assert breadth(1) < breadth(15) == pytest.approx(breadth(60))
