"""The shared resolver on outlines written by hand. Each language's own tests start from source."""

from dataclasses import replace

import pytest

from idiomary.languages.python.conventions import CONVENTIONS
from idiomary.sast.graph import Outline
from idiomary.sast.references import RECEIVER, SUPER, either
from idiomary.sast.typed import notation
from idiomary.sast.typed.notation import (
    NEW,
    REST,
    TUPLE,
    call,
    closure,
    expected,
    first_of,
    function,
    instance,
    member,
    parameter,
    record,
    specialised,
)
from idiomary.sast.typed.resolution import TypedResolver
from idiomary.sast.typed.rules import TypeRules

T, R = notation.variable("T"), notation.variable("R")
TEXT, CART, LINE = "std.Text()", "a.io/shop.Cart()", "a.io/shop.Line()"


def listed(item):
    return instance("std.List", item)


def library():
    outline = Outline(values={"std.Seq.<item>": [T]})
    notation.declare_class(outline, "std.Text", [])
    notation.declare_class(outline, "std.Seq", [], {"T": ""})
    notation.declare_class(outline, "std.List", [instance("std.Seq", T)], {"T": ""})
    for name, declared in [
        ("std.Seq.first", function(T, [])),
        ("std.Seq.size", function("", [])),
        ("std.Seq.sorted", function(RECEIVER, [])),
        ("std.Seq.map", function(listed(R), [function(R, [T])], {"R": ""})),
        ("std.List.size", function("", [])),
        ("std.List.<new>", function("", [instance("std.Seq", T)])),
        ("std.List.of", function(listed(T), [instance(REST, T)], {"T": ""}, is_static=True)),
        ("std.by", function(instance("std.Seq", T), [function("", [T])], {"T": ""})),
    ]:
        notation.declare_function(outline, name, declared)
    return dict(notation.library_rows(outline))


def shop():
    """One package in two files."""
    carts, lines = Outline(values={"a.io/shop.Cart.lines": [listed(LINE)]}), Outline()
    notation.declare_class(carts, "a.io/shop.Cart", [listed(LINE)])
    notation.declare_function(carts, "a.io/shop.find", function(CART, [TEXT]))
    notation.declare_function(carts, "a.io/shop.open", function(instance(TUPLE, CART, TEXT), []))
    notation.declare_class(lines, "a.io/shop.Line", ["other.Model()"])
    notation.declare_function(lines, "a.io/shop.Line.label", function(TEXT, []))
    notation.declare_function(lines, "a.io/shop.find", function(LINE, [CART]))
    notation.declare_alias(lines, "a.io/shop.Page", record({"rows": listed(T)}), {"T": CART})
    notation.declare_alias(lines, "a.io/shop.Loop", "a.io/shop.Loop()")
    return Outline.joined([carts, lines])


def resolver(**rules):
    modules = {"a.io/shop": shop(), "a.io": Outline(values={"a.io.Basket": ["a.io/shop.Cart"]})}
    conventions = replace(CONVENTIONS, library_types=library, standard_libraries={"std"})
    return TypedResolver(modules.get, lambda _: "", conventions, TypeRules(**rules))


def first(sequence):
    return call(member(sequence, "first"), [])


GIVEN = parameter(expected(CART + ".map", [""], 0), 0)


@pytest.mark.parametrize(
    ("reference", "value"),
    [
        (first(CART), LINE),
        (first(call(CART + ".sorted", [])), LINE),
        (CART + ".lines.<item>", LINE),
        (call("a.io/shop.find", [TEXT]), CART),
        (call("a.io/shop.find", [CART]), LINE),
        (call("a.io/shop.find", [""]), ""),
        (call("a.io/shop.open", []) + ".1", TEXT),
        (GIVEN, LINE),
        (first(call(CART + ".map", [closure([GIVEN], call(GIVEN + ".label", []))])), TEXT),
        (first(call(CART + ".map", ["a.io/shop.Line.label"])), TEXT),
        (first(call("std.List.of", [CART, CART])), CART),
        (first(call(specialised("std.List.of", [TEXT]), [])), TEXT),
        (first(call(member("std.List", NEW), [CART])), LINE),
        (call(member("other.Model", NEW), []), "other.Model()"),
        (call("other.Make", []), ""),
        (call("a.io/shop.Cart", [""]), CART),
        (parameter(expected("std.by", [""], 0, target=instance("std.Seq", CART)), 0), CART),
        (first(instance("a.io/shop.Page", TEXT) + ".rows"), TEXT),
        (first("a.io/shop.Page().rows"), CART),
        ("a.io/shop.Loop()", ""),
        ("a.io.Basket()", CART),
        (call(function(CART, []), []), CART),
        (member(first_of(["a.io/shop", "std"]), "List"), "std.List"),
        (member(first_of(["a.io/shop", "std", "other"]), "Thing"), "other.Thing"),
        (member(first_of(["other", "another"]), "Thing"), ""),
        (first(either(listed(TEXT), "std.Seq[std.Text()]()")), TEXT),
    ],
)
def test_values(reference, value):
    assert resolver().value(reference) == value


def test_a_call_counts_for_each_method_that_it_may_override():
    assert resolver().apis(CART + ".size") == ("a.io/shop.Cart.size", "std.List.size", "std.Seq.size")
    assert resolver().apis(f"{CART}{SUPER}.size") == ("std.List.size", "std.Seq.size")
    assert resolver().definer("a.io/shop.Cart.size") == "std.List.size"


def test_without_overriding_the_shallowest_member_hides_the_rest():
    assert resolver(overrides=False).apis(CART + ".size") == ("a.io/shop.Cart.size", "std.List.size")


def test_an_ancestor_that_is_not_known_may_have_any_member():
    assert resolver().apis(LINE + ".save") == ("a.io/shop.Line.save", "other.Model.save")
    assert resolver().apis(CART + ".save") == ()


def test_a_re_export_counts_for_its_original():
    assert resolver().apis("a.io.Basket") == ("a.io/shop.Cart",)
