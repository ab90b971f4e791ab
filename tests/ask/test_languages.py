"""`ask` and `context` in Java, TypeScript and Go."""

import pytest

from idiomary.ask.components import key_of
from idiomary.ask.precedents import written_for
from idiomary.languages import LANGUAGES

JAVA = {
    "src/com/acme/pay/Ledger.java": """
        package com.acme.pay;
        public class Ledger {
            /** Pays a voucher back. */
            @Deprecated public void refund(int code) {}
            /** Pays money back in some currency. */
            public void refund(long cents, String currency) {}
            /** Pays money back. */
            public void refund(long cents) {}
            private void refund() {}
            /** Closes the books. */
            private void sealBooks() {}
            /** Closes the books. */
            @Deprecated public void lockBooks() {}
            /** Closes the books. */
            public void shutBooks() {}
        }
        """,
    "src/com/acme/shop/Till.java": """
        package com.acme.shop;
        import java.util.*;
        class Till {
            void ring(String text, List<String> items) {
                String label = String.valueOf(Integer.valueOf(text) + Integer.valueOf(text));
                Collections.shuffle(items);
            }
        }
        """,
}
STORE = """
    package vault
    // {0}Store keeps secrets in {0}.
    type {0}Store struct {{ size int }}
    func New{0}Store() *{0}Store {{ return &{0}Store{{}} }}
    func (s *{0}Store) Put(key string) error {{ return check(key) }}
    func (s *{0}Store) Fetch(key string) string {{ return Seal(key) }}
    """
GUARD = "// {0} is a middleware.\nfunc {0}(limit int) Step {{ return Chain(limit, limit+1) }}\n"
GO = {
    "go.mod": "module example.com/acme/vault",
    "vault.go": """
        package vault
        // Store is where secrets are kept.
        type Store interface {
            Put(key string) error
            Fetch(key string) string
        }
        // Seal encrypts a secret.
        func Seal(text string) string { return text }
        func check(key string) error { return nil }
        func Open(store Store) {}
        """,
    "half.go": "package vault\ntype HalfStore struct{}\nfunc (HalfStore) Put(k string) error { return nil }",
    **{f"{name.lower()}.go": STORE.format(name) for name in ("Disk", "Memory", "Cloud")},
    "steps.go": "package vault\n// Step is a middleware.\ntype Step func()\n"
    + "".join(map(GUARD.format, ("Throttle", "Audit", "Retry"))),
}
TYPESCRIPT = {
    "package.json": '{"name": "@acme/maps"}',
    "src/index.ts": """
        /** Measures the distance between two towns. */
        export function distance(from: string, to: string): number { return rough(from, to) }
        /** Measures the distance between two towns. */
        function rough(from: string, to: string): number { return [...new Set([from, to])].length }
        """,
}


@pytest.fixture
def engine(indexed):
    return indexed(books=JAVA, vault=GO, maps=TYPESCRIPT)


def apis(answer):
    return [match.api for match in answer.matches]


def test_overloads_are_one_answer_with_the_simplest_current_signature(engine):
    for question in ("pay money back", "pay a voucher back"):
        (match,) = (each for each in engine.ask(question).matches if each.api.endswith("refund"))
        assert (match.signature, match.summary) == ("refund(long cents): void", "Pays money back.")


def test_what_a_modifier_hides_or_deprecates_comes_later(engine):
    assert apis(engine.ask("close the books"))[0] == "com.acme.pay.Ledger.shutBooks"
    assert apis(engine.ask("how far is the distance between towns"))[0] == "@acme/maps.distance"


@pytest.mark.parametrize(
    ("question", "language", "api"),
    [
        ("turn a char into a string", "java", "java.lang.String.valueOf"),
        ("convert a string into an integer", "java", "java.lang.Integer.valueOf"),
        ("put a list in random order", "java", "java.util.Collections.shuffle"),
        ("remove the duplicates of an array", "typescript", "Set"),
    ],
)
def test_a_standard_api_that_is_only_called_is_found_with_an_example(engine, question, language, api):
    match = engine.ask(question, language=language).matches[0]
    assert match.api == api
    assert api.rpartition(".")[2] in match.idiom.code


@pytest.mark.parametrize("library", ["com.acme", "com.acme.pay"])
def test_a_library_is_named_by_any_package_that_holds_it(engine, library):
    assert apis(engine.ask("pay money back", libraries=[library], language="java"))[0].endswith("refund")


def test_a_type_is_shown_with_its_methods_as_one_that_fits_an_interface(engine):
    answer = engine.context("implement a vault store in memory")
    skeleton = answer.skeletons[0]
    assert (skeleton.family, skeleton.family_size) == ("example.com/acme/vault.Store", 3)
    for part in ("type MemoryStore struct", "(s *MemoryStore) Put(", "(s *MemoryStore) Fetch("):
        assert part in skeleton.code
    listed = [entry.api for entry in answer.entries] + answer.related
    assert "example.com/acme/vault.Seal" in listed
    assert "example.com/acme/vault.check" not in listed


def test_functions_of_one_result_type_are_a_family(engine):
    skeleton = engine.context("write a vault middleware to audit").skeletons[0]
    assert (skeleton.api, skeleton.family) == ("example.com/acme/vault.Audit", "example.com/acme/vault.Step")


@pytest.mark.parametrize("language", [LANGUAGES["java"], LANGUAGES["go"]], ids=lambda each: each.name)
def test_precedents_name_apis_that_the_standard_library_has(language):
    conventions = language.conventions
    listed = {key_of(name.removesuffix("()"), conventions) for name in conventions.library_types()}
    answers = {name for each in written_for(language) for name in each.answers if "builtins." not in name}
    assert {name for name in answers if key_of(name, conventions) not in listed} == set()
