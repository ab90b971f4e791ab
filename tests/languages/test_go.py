"""Go, from inline projects to the answers that users get. Whole awkward projects are in `tests/inputs`."""

import re

import pytest

from idiomary.errors import UnreadableFile
from idiomary.languages import LANGUAGES

GO_MOD = {"go.mod": "module example.com/shop"}


def lines(engine, api, kind=None):
    found = engine.uses(api, limit=100).uses
    return sorted(use.line for use in found if kind in (None, use.kind))


def marked(text):
    """The APIs that comments of the form `// -> a b` name, each with its lines."""
    wanted = {}
    for number, line in enumerate(text.strip().split("\n"), 1):
        for api in line.partition("// -> ")[2].split():
            wanted.setdefault(api, []).append(number)
    return wanted


RECEIVERS = """
    package shop
    import ("bytes"; "io"; "iter"; "maps"; "net/url"; "os"; "slices")
    import ("strings"; "sync"; "sync/atomic"; "time")
    type Days []time.Time
    type File = os.File
    type Pair[K comparable, V any] struct { Key K; Value V }
    func (p Pair[_, T]) Second() T { return p.Value }
    func each(yield func(int, *bytes.Buffer) bool) {}
    func values() iter.Seq[*url.URL] { return nil }
    func shut[C io.Closer](c C) { c.Close() }              // -> io.Closer.Close
    func all(days Days, byName map[string]*url.URL, files chan *File, any_ any, parts ...strings.Builder) {
        for _, day := range days { day.Year() }            // -> time.Time.Year
        if u, ok := byName["a"]; ok { u.Hostname() }       // -> net/url.URL.Hostname
        for file := range files { file.Stat() }            // -> os.File.Stat
        select { case file, _ := <-files: file.Sync() }    // -> os.File.Sync
        parts[1:][0].Reset()                               // -> strings.Builder.Reset
        for _, b := range each { b.Grow(1) }               // -> bytes.Buffer.Grow
        for u := range values() { u.Port() }               // -> net/url.URL.Port
        slices.Collect(maps.Values(byName))[0].Query()     // -> net/url.URL.Query
        slices.MaxFunc(days, nil).Month()                  // -> time.Time.Month
        Pair[int, time.Time]{}.Second().Day()              // -> time.Time.Day
        (limit * time.Second).Minutes()                    // -> time.Duration.Minutes
        time.Duration(3).Hours()                           // -> time.Duration.Hours
        new(bytes.Buffer).Truncate(0)                      // -> bytes.Buffer.Truncate
        append(make([]time.Time, 0), days...)[0].Unix()    // -> time.Time.Unix
        any_.(*url.URL).IsAbs()                            // -> net/url.URL.IsAbs
        switch v := any_.(type) {
        case *bytes.Buffer: v.Len()                        // -> bytes.Buffer.Len
        case *strings.Reader: v.Len()                      // -> strings.Reader.Len
        }
        var current atomic.Pointer[url.URL]
        current.Load().Redacted()                          // -> net/url.URL.Redacted
        for _, c := range []struct{ sync.Once; at time.Time }{} {
            c.Do(nil); c.at.UTC()                          // -> sync.Once.Do time.Time.UTC
        }
        var out io.Writer
        out, err := os.Create("a")
        out.Write(nil); err.Error()                        // -> io.Writer.Write error.Error
        os.Stdout.Write(nil)                               // -> os.File.Write
    }
    func (d Days) shadowed(others []*url.URL) {
        for _, d := range others { d.User.Username() }     // -> net/url.Userinfo.Username
    }
    const limit = 3
"""


def test_receivers_get_their_types_from_every_kind_of_declaration(indexed):
    engine = indexed({**GO_MOD, "shop.go": RECEIVERS})
    wanted = marked(RECEIVERS)
    assert {api: lines(engine, api, "call") for api in wanted} == wanted


def test_every_kind_of_use(indexed):
    text = """
        package shop
        import ("io"; "net/http"; "sync")
        type Cart struct { sync.Mutex; log io.Writer }
        var _ http.Handler = (*Cart)(nil)
        func (c *Cart) ServeHTTP(w http.ResponseWriter, r *http.Request) {}
        func (c *Cart) Lock() {}
        func (c *Cart) Close() {}
        func (c *Cart) Write(data []byte) (int, error) { return c.log.Write(data) }
        var server = http.Server{Addr: ":80"}
        type Store interface { Save(c *Cart) error; Drop() }
        func (c *Cart) Save(other *Cart) error { return nil }
    """
    engine = indexed({**GO_MOD, "shop.go": text})
    assert lines(engine, "sync.Mutex", "subclass") == [3]
    assert lines(engine, "net/http.Handler", "subclass") == [4]
    assert lines(engine, "net/http.Handler.ServeHTTP", "override") == [5]
    assert lines(engine, "sync.Mutex.Lock", "override") == [6]
    assert lines(engine, "io.Writer.Write", "override") == lines(engine, "io.Writer.Write", "call") == [8]
    assert lines(engine, "net/http.Server.Addr") == lines(engine, "net/http.Server", "reference") == [9]
    assert lines(engine, "io.Closer.Close") == []  # it returns no error
    assert lines(engine, "example.com/shop.Store.Save") == []  # a Cart cannot Drop


def test_a_method_implements_an_interface_of_a_package_that_its_own_imports(indexed):
    engine = indexed(
        api={
            "go.mod": "module example.com/api",
            "api.go": "package api\ntype Job interface{ Run(n int) error }",
        },
        shop={
            **GO_MOD,
            "main.go": 'package shop\nimport "example.com/api"\ntype sale struct{}\nvar job api.Job = sale{}',
            "run.go": "package shop\nfunc (sale) Run(count int) error { return nil }",
        },
    )
    assert [(use.path, use.kind) for use in engine.uses("api.Job.Run").uses] == [("run.go", "override")]


def test_packages_go_by_their_import_paths(indexed):
    source = "package {}\nfunc Do() {{}}\nfunc use() {{ Do() }}".format
    engine = indexed(
        shop={
            "go.mod": '// module example.com/old\nmodule "example.com/shop" // moved',
            "cart/a.go": source("cart"),
            "cart/a_test.go": source("cart_test"),
            "tools/go.mod": "module gopkg.in/tools.v2",
            "tools/a.go": source("tools"),
            "cmd/vendor/a.go": source("vendor"),
            "b.go": 'package shop\nimport "github.com/acme/legacy/db"\nfunc f() { db.Open().Ping() }',
        },
        gopath={"src/example.org/old/a.go": source("old")},
        legacy={"db/a.go": 'package db\nimport "database/sql"\nfunc Open() *sql.DB { return nil }'},
    )
    for package, path in {
        "example.com/shop/cart": "cart/a.go",
        "example.com/shop/cart_test": "cart/a_test.go",
        "example.com/shop/cmd/vendor": "cmd/vendor/a.go",
        "gopkg.in/tools.v2": "tools/a.go",
        "example.org/old": "src/example.org/old/a.go",
    }.items():
        assert [use.path for use in engine.uses(f"{package}.Do").uses] == [path]
    assert lines(engine, "database/sql.DB.Ping") == lines(engine, "github.com/acme/legacy/db.Open") == [3]


def test_a_package_may_be_called_otherwise_in_another_repository(indexed):
    engine = indexed(
        client={"go.mod": "module example.com/client/v3", "a.go": "package clientv3\nfunc New() {}"},
        shop={
            **GO_MOD,
            "a.go": """
                package shop
                import ("example.com/client/v3"; "example.com/unindexed/go-thing2")
                func f() { clientv3.New(); things.Make(); later.Year(); max(1, 2); min(1, 2) }
            """,
            "b.go": 'package shop\nimport "time"\nvar later time.Time\nfunc max(a, b int) {}',
        },
    )
    apis = (
        "example.com/client/v3.New example.com/unindexed/go-thing2.Make time.Time.Year example.com/shop.max"
    )
    assert [lines(engine, api) for api in [*apis.split(), "builtins.min"]] == [[3]] * 5


def test_an_example_checks_its_error_and_cleans_up(indexed):
    text = """
        package shop
        import ("fmt"; "os")
        func read{0}(path string) error {{
            fmt.Println("step {0}")
            fmt.Println("begins")
            fmt.Println("at once")
            file, err := os.Open(path)
            if err != nil {{
                return err
            }}
            defer file.Close()
            return use{0}()
        }}
    """
    engine = indexed({**GO_MOD, **{f"f{number}.go": text.format(number) for number in range(3)}})
    example = engine.search("os.Open").idioms[0]
    assert example.imports == ['import "os"']
    assert re.sub(r"\s+", " ", example.code).startswith(
        "file, err := os.Open(path) if err != nil { return err } defer file.Close()"
    )
    assert "Println" not in example.code


def test_the_story_of_a_type_goes_on_from_its_variable(indexed):
    text = """
        package shop
        import "strings"
        func join{0}(word string) string {{
            var text strings.Builder
            step{0}()
            text.WriteString(word)
            return text.String()
        }}
    """
    engine = indexed({**GO_MOD, **{f"f{number}.go": text.format(number) for number in range(3)}})
    for api in ("strings.Builder", "strings.Builder.WriteString"):
        code = engine.search(api).idioms[0].code
        assert "var text strings.Builder" in code
        assert "text.WriteString(word)" in code


def test_show_lists_methods_from_every_file_of_the_package(indexed):
    engine = indexed(
        {
            **GO_MOD,
            "doc.go": "// Package shop sells.\npackage shop",
            "cart.go": "package shop\n// Cart holds goods.\ntype Cart struct{ Size int }",
            "add.go": "package shop\n// Add puts one in.\nfunc (c *Cart) Add(name string) {}",
        }
    )
    (cart,) = engine.show("shop.Cart").definitions
    assert [(each.name, each.summary) for each in cart.members] == [("Add", "Add puts one in.")]
    assert ([each.name for each in cart.fields], cart.documentation) == (["Size"], "Cart holds goods.")
    (package,) = engine.show("shop").definitions
    assert ([each.name for each in package.members], package.documentation) == (
        ["Cart"],
        "Package shop sells.",
    )


def test_odd_files_are_read_as_far_as_they_can_be_and_reported(indexed, write):
    head = 'package shop\nimport "os"\n'
    files = {
        "broken.go": head + "func f() { os.Getpid() }\nfunc g() { if ) }\nfunc h() { os.Getpid() }\n",
        "new.go": head + "func (c Cart) Map[T any]() { _ = new(os.Getpid()) }\n",
        "unended.go": head + "var pid = os.Getpid()\ntype Cart struct{}",
        "windows.go": "\ufeff" + (head + "var id = os.Getpid()\n").replace("\n", "\r\n"),
        "testdata/a.go": head + "var id = os.Getpid()\n",
        "vendor/example.com/a/a.go": head + "var id = os.Getpid()\n",
    }
    engine = indexed({**GO_MOD, "a.go": "package shop"})
    (change,) = engine.index(write(GO_MOD | files, "odd")).repositories
    assert {each.path: each.reason for each in change.status.problems} == {
        "broken.go": "syntax error near line 4",
        "testdata": "test data, which Go does not build",
        "vendor": "vendored dependencies",
    }
    found = sorted((use.path, use.line) for use in engine.uses("os.Getpid").uses)
    assert found == [("broken.go", 3), ("broken.go", 5), ("new.go", 3), ("unended.go", 3), ("windows.go", 3)]


def test_generated_code_is_known_by_its_mark_before_the_package_clause():
    mark, licence = "// Code generated by stringer. DO NOT EDIT.\n", "// Some terms.\n" * 200
    assert LANGUAGES["go"].analyse(f"{licence}\n{mark}\npackage a\n", "a", "a.go").outdated
    assert not LANGUAGES["go"].analyse(f"{licence}\npackage a\nvar s = `\n{mark}`\n", "a", "a.go").outdated


@pytest.mark.parametrize(("opening", "closing"), [("f(", ")"), ("func() {", "}()"), ("T{a: ", "}")])
def test_deep_nesting_is_read_or_refused(opening, closing):
    def analyse(depth):
        text = f"package a\nvar x = {opening * depth}g(){closing * depth}\n"
        return LANGUAGES["go"].analyse(text, "a", "a.go")

    assert "a.g" in {call.reference for call in analyse(2000).calls}
    with pytest.raises(UnreadableFile, match="nested more than"):
        analyse(30_000)
