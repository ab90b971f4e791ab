"""Java, from source to uses. A comment after a line lists the APIs that the line must count for."""

import inspect
import zipfile
from collections import defaultdict

import pytest

import idiomary
from idiomary.errors import UnreadableFile
from idiomary.languages.java.modules import analyse

SHOP = {
    "shop/Cart.java": """
        package shop;
        import java.util.*;
        public class Cart extends Priced<Line> implements Iterable<Line> {
            public enum State { OPEN, PAID }
            public static class Builder { public Cart build() { return null; } }
            public interface Rule { Line apply(Cart cart); }
            public Iterator<Line> iterator() { return null; }
            public Line find(String name) { return null; }
            public Cart find(int position) { return this; }
            public void check(Rule rule) {}
            public State state() { return null; }
        }""",
    "shop/Line.java": "package shop; public class Line { public String name() { return null; } }",
    "shop/Priced.java": """
        package shop;
        public class Priced<T extends Line> {
            protected java.util.List<T> lines;
            public T dearest() { return null; }
            public static class Tax { public void levy() {} }
        }""",
}
IMPORTS = "package app; import java.util.*; import java.util.stream.*; import shop.*;"


def places(engine, api, **options):
    return {(use.line, use.kind) for use in engine.uses(api, **options).uses if use.path == "app/App.java"}


def check(indexed, code, files=SHOP):
    """Each API that a comment names is used on those lines and no others."""
    wanted = defaultdict(set)
    for number, line in enumerate(inspect.cleandoc("\n" + code).split("\n"), 1):
        for api in line.partition("// ")[2].split():
            wanted[api].add(number)
    engine = indexed({**files, "app/App.java": code})
    assert wanted
    assert {api: {line for line, _ in places(engine, "=" + api)} for api in wanted} == wanted
    return engine


def test_types_flow_through_generics_and_lambdas(indexed):
    check(
        indexed,
        f"""
        {IMPORTS}
        class App {{
            <C extends Cart & Comparable<C>> void run(Cart cart, List<Cart> carts, C bound, Line... rest) {{
                cart.dearest().name();  // shop.Line.name
                for (var line : cart) line.name();  // shop.Line.name
                rest[0].name();  // shop.Line.name
                cart.find("a").name();  // shop.Line.name
                cart.find(1).state();  // shop.Cart.state
                bound.state();  // shop.Cart.state
                bound.compareTo(bound);  // java.lang.Comparable.compareTo
                cart.check(each -> each.state() == null ? null : each.dearest());  // shop.Cart.state
                carts.stream().map(each -> each.dearest()).findAny().get().name();  // shop.Line.name
                carts.stream().map(Cart::dearest).toList().get(0).name();  // shop.Line.name
                carts.stream().collect(Collectors.toList()).get(0).state();  // shop.Cart.state
                carts.stream().collect(Collectors.groupingBy(each -> each.state()))  // shop.Cart.state
                    .forEach((state, group) -> state.ordinal());  // java.lang.Enum.ordinal
                carts.sort(Comparator.comparing(each -> each.state()));  // shop.Cart.state
                new TreeSet<Cart>((one, other) -> other.state().hashCode());  // shop.Cart.state
                carts.replaceAll(each -> each.state() == null ? null : each);  // shop.Cart.state
                new ArrayList<>(carts).get(0).state();  // shop.Cart.state
                Collections.<Line>emptyList().get(0).name();  // shop.Line.name
                Optional.of(cart).orElseGet(Cart::new).state();  // shop.Cart.state
                Cart.State.valueOf("PAID").ordinal();  // java.lang.Enum.ordinal
            }}
        }}""",
    )


def test_inherited_names_need_no_qualifier(indexed):
    check(
        indexed,
        f"""
        {IMPORTS}
        class App extends Cart {{
            void run() {{
                lines.get(0).name();  // shop.Line.name
                new Tax().levy();  // shop.Priced.Tax shop.Priced.Tax.levy
                dearest();  // shop.Priced.dearest shop.Cart.dearest
                switch (state()) {{ case PAID: break; }}  // shop.Cart.State.PAID
                Object lines = this.lines.size();  // java.util.List.size
            }}
        }}""",
    )


def test_a_static_method_counts_for_no_ancestor(indexed):
    check(
        indexed,
        """
        package app;
        class App {
            void run(Integer count) {
                Integer.toString(1);  // java.lang.Integer.toString
                count.toString();  // java.lang.Integer.toString java.lang.Object.toString
                java.util.Objects.toString(count);  // java.util.Objects.toString
                zlib_h.toString(1);  // app.App.zlib_h.toString
            }
            static class zlib_h { static void toString(int n) {} }
        }""",
    )


def test_libraries_that_are_not_indexed(indexed):
    engine = check(
        indexed,
        """
        package app;
        import static org.junit.jupiter.api.Assertions.*;
        import static org.mockito.Mockito.*;
        import io.acme.web.*;
        class App {
            @Route  // io.acme.web.Route
            void run(Client client, WebException failure) {
                failure.getMessage();  // java.lang.Throwable.getMessage
                when(client.get()).thenReturn(1);  // org.mockito.Mockito.when io.acme.web.Client.get
                assertTrue(client.post().isDone());  // org.junit.jupiter.api.Assertions.assertTrue
            }
        }""",
        {},
    )
    assert engine.uses("java.util.concurrent.Future.isDone").possible_total == 1


def test_a_class_that_either_of_two_unknown_packages_may_supply_is_only_possible(indexed):
    code = "package app; import a.b.*; import c.d.*; class App { void run(Client it) { it.get(); } }"
    engine = indexed({"app/App.java": code})
    assert not places(engine, "=a.b.Client.get") | places(engine, "=c.d.Client.get")
    assert places(engine, ".get") == {(1, "call")}


def test_members_that_lombok_generates(indexed):
    user = "package app; import lombok.*; @Data @Builder class User { String name; boolean isNew; }"
    check(
        indexed,
        """
        package app;
        import lombok.extern.slf4j.Slf4j;
        @Slf4j
        class App {
            void run() {
                var user = User.builder().name("a").build();  // app.User.UserBuilder.name
                log.info(user.getName().trim());  // org.slf4j.Logger.info java.lang.String.trim
                user.isNew();  // app.User.isNew
            }
        }""",
        {"app/User.java": user},
    )


def test_kinds_of_use(indexed):
    code = """
        package app;
        @Deprecated
        class App extends Thread {
            @Deprecated(since = "1")
            App() { super("a"); }
            public void run() { Runnable again = super::run; }
            Thread copy() throws InterruptedException { return null; }
        }"""
    engine = indexed({"app/App.java": code})
    assert places(engine, "@Deprecated") == {(2, "decorator"), (4, "call")}
    assert places(engine, "new Thread()") == {(3, "subclass"), (5, "call"), (7, "reference")}
    assert places(engine, "Runnable#run") == {(6, "override"), (6, "reference")}
    assert places(engine, "InterruptedException") == {(7, "reference")}


def test_valid_syntax_that_the_grammar_lacks(indexed):
    engine = check(
        indexed,
        """
        package app;
        import module java.base;
        class App extends Thread {
            record Pair(String left) {}
            App(Object it, String @Deprecated ... names) {
                names[0].trim();  // java.lang.String.trim
                super();
                if (it instanceof App.Pair(var left)) left.trim();  // java.lang.String.trim
                switch (it) {
                    case final String text -> text.trim();  // java.lang.String.trim
                    case Integer _, Long _ -> {}
                }
            }
        }""",
        {},
    )
    assert not engine.status().repositories[0].problems


def test_broken_code_is_read_as_far_as_it_can_be_and_reported(indexed):
    code = 'class App {\n void a() { "".trim(); }\n void b() { int = ; "".trim(); }\n}'
    engine = indexed({"app/App.java": code})
    assert places(engine, "String.trim") == {(2, "call"), (3, "call")}
    assert "syntax error near line 3" in str(engine.status().repositories[0].problems)


def test_long_chains_are_read_and_absurd_nesting_is_refused(indexed):
    chain = "new StringBuilder()" + '.append("a")' * 2000
    engine = indexed({"app/App.java": f"class App {{ Object it = {chain}; }}"})
    found = engine.uses("StringBuilder.append")
    assert found.total > 30 and found.total + found.possible_total == 2000
    with pytest.raises(UnreadableFile, match="nested"):
        analyse(f"class App {{ int it = {'f(' * 30_000}{')' * 30_000}; }}", "app")


def test_build_output_is_skipped_but_a_package_of_that_name_is_not(indexed):
    code = 'class A { int n = "".length(); }'
    kept = ["core/src/main/java/acme/build/A.java", "core/src/main/java/acme/target/A.java"]
    skipped = ["core/target/classes/A.java", "web/build/tmp/A.java", "cli/build/generated/sources/A.java"]
    engine = indexed({"core/pom.xml": "", "web/build.gradle.kts": "", **dict.fromkeys(kept + skipped, code)})
    assert sorted(use.path for use in engine.uses("String.length").uses) == kept


def test_tests_are_told_by_their_source_set(indexed):
    code = 'class A { int n = "".length(); }'
    kept = ["core/src/main/java/it/acme/test/BootTest.java", "src/acme/A.java"]
    tests = ["core/src/test/java/A.java", "app/src/androidTest/java/A.java", "test/A.java", "acme/ATest.java"]
    engine = indexed(dict.fromkeys(kept + tests, code))
    assert sorted(use.path for use in engine.uses("String.length", no_tests=True).uses) == kept


def test_classes_without_a_package_stay_apart(indexed):
    code = "class Main { void run() { run(); } }"
    engine = indexed({"one/Main.java": code, "two/Main.java": code})
    assert [use.path for use in engine.uses("project.one.Main.run").uses] == ["one/Main.java"]


def test_a_new_neighbour_takes_over_a_name_as_in_a_fresh_index(write, tmp_path):
    code = "package app; import java.util.*; class App { Object it = new Stack(); }"
    engine = idiomary.open(tmp_path / "index")
    engine.index(write({"app/App.java": code}))
    assert places(engine, "=java.util.Stack")
    engine.index(write({"app/Stack.java": "package app; class Stack {}"}))
    assert places(engine, "=app.Stack") and not places(engine, "=java.util.Stack")


def test_a_jar_of_sources_is_a_repository(tmp_path):
    with zipfile.ZipFile(jar := tmp_path / "app-1.2-sources.jar", "w") as archive:
        archive.writestr("app/App.java", 'package app; class App { int n = "".length(); }')
    engine = idiomary.open(tmp_path / "index")
    engine.index(jar)
    assert [(use.repository, use.path) for use in engine.uses("String.length").uses] == [
        ("app", "app/App.java")
    ]


def test_an_example_has_its_imports_and_a_snippet_needs_none(indexed):
    code = """
        package app;
        import static java.nio.charset.StandardCharsets.*;
        import java.nio.file.*;
        class App {
            void run(Path path) throws Exception {
                for (String line : Files.readAllLines(path, UTF_8)) line.trim();
            }
        }"""
    engine = indexed({"app/App.java": code})
    example = engine.search("Files.readAllLines").idioms[0]
    assert "import java.nio.file.Files;" in example.imports
    assert "import static java.nio.charset.StandardCharsets.UTF_8;" in example.imports
    assert [place.lacks for place in engine.like("Files.readAllLines(file, UTF_8);").places] == [[]]
