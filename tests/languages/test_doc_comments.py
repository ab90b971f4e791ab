"""Headers and the comments before them, in the languages with braces."""

import pytest

from idiomary.languages.braces.documentation import GODOC, JAVADOC, JSDOC


@pytest.mark.parametrize(
    ("documentation", "code", "name", "signature", "parameters"),
    [
        (
            JAVADOC,
            '@A(b = "(") @c.D\npublic static <T> List<T> read(final Path path, // why\n'
            "    @Nullable Map<K, V> map, int... rest)\n    throws A, B {",
            "read",
            "(final Path path, @Nullable Map<K, V> map, int... rest): List<T> throws A, B",
            "path map rest",
        ),
        (JAVADOC, "Reader(byte[] data) { f(); }", "Reader", "(byte[] data)", "data"),
        (JAVADOC, "void record(int type);\nvoid b();", "record", "(int type): void", "type"),
        (JAVADOC, "Map<K, V> type()\n{", "type", "(): Map<K, V>", ""),
        (JAVADOC, 'String value() default "";', "value", "(): String", ""),
        (JAVADOC, "@Override\n<T> Map.Entry<T, ?> f(Map<T, List<T>>a, T[] b) {", "f", None, "a b"),
        (GODOC, "func (c *Client[T]) Do(a, b *R) (*T, error) {", "Do", "(a, b *R) (*T, error)", "a b"),
        (GODOC, "func Map[T any](f func(T) T) interface{} {", "Map", "(f func(T) T) interface{}", "f"),
        (GODOC, "func Done(c <-chan int) <-chan struct{} {", "Done", "(c <-chan int) <-chan struct{}", "c"),
        (GODOC, "Read(p []byte) (n int)\n\tClose() error", "Read", "(p []byte) (n int)", "p"),
        (JSDOC, "export async function* f<T>(\n  a: T,\n): { b: T } {", "f", "(a: T): { b: T }", "a"),
        (JSDOC, "const f: F<A> = async ({ a, b }: P, ...c) => {", "f", "({ a, b }: P, ...c)", "a b c"),
        (JSDOC, "export const f = async <T>(a: Map<T, T> | null, b?: T) => {", "f", None, "a b"),
        (JSDOC, "function f(a:string,b:number) {", "f", "(a:string,b:number)", "a b"),
        (JSDOC, "const f = a => a", "f", "(a)", "a"),
        (JSDOC, "app.use = function use(f) {", "use", "(f)", "f"),
        (JSDOC, "@Get() static get size(): Promise<A> {", "size", "(): Promise<A>", ""),
        (JSDOC, "on(f: () => void): () => void;", "on", "(f: () => void): () => void", "f"),
        (JSDOC, "constructor(private readonly a = b < 1, c) {", "constructor", None, "a c"),
        (JSDOC, "const f = (a): A => a", "f", "(a): A", "a"),
    ],
)
def test_a_function_is_read_from_its_header(documentation, code, name, signature, parameters):
    header = documentation.header(code.encode(), 0)
    assert (header.name, header.is_class) == (name, False)
    assert code[header.name_start :].startswith(name)
    assert signature in (None, documentation.signature(code.encode(), header.start))
    assert documentation.parameters(code) == parameters.split()


@pytest.mark.parametrize(
    "code",
    [
        "@Deprecated public final class A<T> extends B {",
        "public @interface A {",
        "record A(int x) {",
        "enum A { B }",
        "type A struct {",
        "type A func(int)",
        "A[T any] interface {",
        "export default class A {",
        "const A = class extends B {",
        "type A = { b: 1 }",
    ],
)
def test_a_class_is_read_from_its_header(code):
    header = JSDOC.header(code.encode(), 0)
    assert (header.name, header.is_class) == ("A", True)


def test_a_go_method_names_its_receiver():
    assert GODOC.header(b"func (c *Client[T]) Do() {}", 0).owner == "Client"


def documented(documentation, code):
    return documentation.docstring_of(code.replace("§", "").encode(), code.index("§"))


def test_javadoc_loses_its_markup():
    text = documented(
        JAVADOC,
        """/**
         * Reads a {@code List<b>} from a <em>file</em>, e.g. {@link Path#of(A, int)} &amp; {@link A an A}
         * <p>Never blocks.
         * @param path the
         *     file
         * @return its lines
         */
        @SuppressWarnings({"a", "b)"}) // why
        §public List<String> read(Path path) {}""",
    )
    assert JAVADOC.summary(text) == "Reads a List<b> from a file, e.g. Path.of(A, int) & an A"
    assert JAVADOC.parameter_descriptions(text) == {"path": "the file", "return": "its lines"}


def test_jsdoc_may_have_types_and_only_tags():
    code = "/** @param {{a: 1}} [b=2] - The size.\n * @returns {A} the `A` */\nexport §function f(b) {}"
    assert JSDOC.parameter_descriptions(documented(JSDOC, code)) == {"b": "The size.", "return": "the `A`"}
    assert JSDOC.summary(documented(JSDOC, code)) == "Returns the A"


@pytest.mark.parametrize(
    "code",
    [
        "/** A. */ int a;\n§int b() {}",
        "/** A. */ class A {\n§b() {}",
        "/** A. */ a; /* B. */ §b() {}",
        "/*\n/** Banner\n*/ §b() {}",
    ],
)
def test_another_definitions_comment_is_not_taken(code):
    assert documented(JAVADOC, code) == ""


def test_a_go_comment_is_the_lines_just_above():
    code = (
        "// Other.\n\n// Get reads a [Response], or a[i].\n// It blocks.\n//\n//go:noinline\n§func Get() {}"
    )
    assert documented(GODOC, code) == "Get reads a [Response], or a[i].\nIt blocks."
    assert GODOC.summary(documented(GODOC, code)) == "Get reads a Response, or a[i]."
    assert GODOC.module_docstring(b"// Copyright.\n\n// Package a adds.\npackage a\n") == "Package a adds."
