"""Write `library.tsv`: what the standard library's and popular packages' functions and attributes give.

The facts are read from type stubs with Idiomary's own analysis, and kept under public names.

Usage: python scripts/library_types.py FOLDER...
The folders hold typeshed's `stdlib` stubs and, installed, pandas-stubs, types-requests, types-PyYAML,
matplotlib, numpy and torch. The first folder that has a module wins.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from idiomary.languages import python
from idiomary.languages.python.containers import ITERATOR, LIST
from idiomary.languages.python.conventions import CONVENTIONS
from idiomary.languages.python.modules import analyse
from idiomary.languages.python.resolution import RULES
from idiomary.sast.graph import Outline
from idiomary.sast.inferred.resolution import InferringResolver
from idiomary.sast.references import ITEM, RECEIVER, generic, last_word, root

FOLDERS = [Path(argument) for argument in sys.argv[1:]]
SUBMODULES = """
    asyncio.subprocess concurrent.futures email.message email.policy http.client importlib.abc
    importlib.metadata logging.handlers os.path unittest.mock
    urllib.parse urllib.request xml.dom.minidom xml.etree.ElementTree
    matplotlib.axes matplotlib.colorbar matplotlib.figure matplotlib.pyplot
    numpy.fft numpy.linalg numpy.random pandas.api.typing torch.linalg torch.nn.functional
""".split()  # noqa: SIM905
LEFT_OUT = {"ast", "curses", "distutils", "lib2to3", "this", "tkinter", "turtle", "typing"}
NO_METHODS_OF_NOTE = {f"builtins.{name}()" for name in ("bool", "complex", "float", "int", "object", "tuple")}
INTERNAL_CLASSES = re.compile(r"torch\.\w+(Storage|Tensor|Type)|yaml\..*")
SEQUENCES = {"builtins.list()": LIST, f"{ITERATOR}()": ITERATOR, "collections.abc.Generator()": ITERATOR}
PROTOCOLS = ("__enter__", "__truediv__")

PATH_FUNCTIONS = "abspath basename dirname expanduser join normpath realpath relpath"
# Stubs leave these open, as they depend on arguments. This is what they nearly always are.
USUAL = {
    "matplotlib.pyplot.subplots()": "builtins.tuple[matplotlib.figure.Figure(),matplotlib.axes.Axes()]()",
    "matplotlib.figure.Figure.subplots()": "matplotlib.axes.Axes()",
    "matplotlib.figure.Figure.add_subplot()": "matplotlib.axes.Axes()",
    **{f"numpy.{name}()": "numpy.ndarray()" for name in ("arange", "empty", "linspace", "ones", "zeros")},
    "argparse.ArgumentParser.add_subparsers()": "argparse._SubParsersAction()",
    "argparse._SubParsersAction.add_parser()": "argparse.ArgumentParser()",
    "io.open()": "io.TextIOWrapper()",
    "pandas.DataFrame.drop()": RECEIVER,
    "pandas.to_datetime()": "",  # a series as often as a timestamp
    "tarfile.open()": "tarfile.TarFile()",
    "urllib.request.urlopen()": "http.client.HTTPResponse()",
    "xml.etree.ElementTree.ElementTree.getroot()": "xml.etree.ElementTree.Element()",
    "pandas.concat()": "pandas.DataFrame()",
    **dict.fromkeys(["glob.glob()", "os.listdir()", "re.split()"], "builtins.list[builtins.str()]()"),
    "re.finditer()": "collections.abc.Iterator[re.Match()]()",
    "re.sub()": "builtins.str()",
    "tempfile.TemporaryDirectory.__enter__()": "builtins.str()",
    **{f"os.path.{name}()": "builtins.str()" for name in PATH_FUNCTIONS.split()},
}


def stub(module: str) -> Path | None:
    top, *rest = module.split(".")
    for folder in FOLDERS if top else []:
        for base in (folder.joinpath(f"{top}-stubs", *rest), folder.joinpath(top, *rest)):
            for path in (
                base / "__init__.pyi",
                Path(f"{base}.pyi"),
                base / "__init__.py",
                Path(f"{base}.py"),
            ):
                if path.is_file():
                    return path
    return None


@cache
def outline(module: str) -> Outline | None:
    # What the abstract containers hold is known under these names, and not under those that define them.
    if module == "collections.abc" or not (path := stub(module)):
        return None
    # NumPy's array alias is generic, and some stubs promise literal strings.
    text = path.read_text("utf-8").replace("-> LiteralString", "-> str")
    text = text.replace("= TypeVar(", "= Unbounded(")  # such a result depends on the arguments
    if root(module) == "numpy":
        text = "import numpy\n" + text.replace("-> NDArray[", "-> numpy.ndarray[")
    return analyse(text, module, path.with_suffix(".py").name).outline


RESOLVER = InferringResolver(outline, lambda _: "", replace(CONVENTIONS, library_types=dict), RULES)


def home(name: str) -> Outline:
    while name := name.rpartition(".")[0]:
        if found := outline(name):
            return found
    return Outline()


def members(owner: str, within: Outline) -> set[str]:
    names = (*within.functions, *within.classes, *within.values)
    return {last_word(name) for name in names if name.rpartition(".")[0] == owner}


def exports(module: str) -> Iterator[tuple[str, str]]:
    """Each public function, class and variable of a module, and the name under which it is defined."""
    pending, words = [module], set()
    for source in pending:
        if found := outline(source):
            words |= members(source, found)
            pending += [star for star in found.stars if star not in pending]
    for word in sorted(words):
        defined = next(iter(RESOLVER.apis(f"{module}.{word}")), "")
        own = root(defined).lstrip("_") == root(module) or root(defined) in map(root, pending)
        if own and not word.startswith("_") and not outline(defined):
            yield f"{module}.{word}", defined


def inherited(name: str) -> set[str]:
    bases = map(RESOLVER.value, home(name).classes.get(name, ()))
    return members(name, home(name)).union(*(inherited(base) for base in bases if base != name))


def is_offered(public: str, defined: str) -> bool:
    """A stub also imports classes for its own annotations: there is no `email.Message` at run time."""
    module, _, word = public.rpartition(".")
    if (listed := home(public).exports) is not None:
        return word in listed
    path = stub(module)
    return defined.startswith(f"{module}.") or bool(path and f"{word} as {word}" in path.read_text("utf-8"))


def rows() -> dict[str, str]:
    standard = sorted(name for name in sys.stdlib_module_names if not name.startswith("_"))
    modules = [
        name
        for name in (*standard, *sorted(CONVENTIONS.popular_libraries), *SUBMODULES)
        if name not in LEFT_OUT
    ]
    names = [pair for module in modules for pair in exports(module)]
    classes: dict[str, str] = {}
    for public, defined in sorted(
        names, key=lambda pair: (last_word(pair[0]) != last_word(pair[1]), not is_offered(*pair))
    ):
        if defined in home(defined).classes and not INTERNAL_CLASSES.fullmatch(public):
            is_private = "._" in f".{defined}"
            classes.setdefault(defined, public if is_private or is_offered(public, defined) else defined)

    def instance(reference: str) -> str:
        value = RESOLVER.value(reference)
        known = f"{classes[value[:-2]]}()" if value.endswith("()") and value[:-2] in classes else ""
        # The first overload of a NumPy function is often the one for scalars.
        is_scalar = "numpy.generic.item" in RESOLVER.apis(f"{known}.item")
        return "" if is_scalar or known in NO_METHODS_OF_NOTE else known

    def result(reference: str) -> str:
        """As `instance`, but a list or an iterator also says what its items are."""
        container = SEQUENCES.get(RESOLVER.value(reference))
        item = instance(reference + ITEM) if container else ""
        return generic(container, item) if container and item else instance(reference)

    table = {
        f"{public}()": f"{public}()" if defined in classes else result(f"{public}()")
        for public, defined in names
    }
    table = {key: value for key, value in table.items() if value == key or not last_word(key)[0].isupper()}
    for defined, public in classes.items():
        for word in inherited(defined):
            if not word.startswith("_") or word in PROTOCOLS:
                for key in (f".{word}", f".{word}()"):
                    if known := result(f"{defined}(){key}"):
                        table[public + key] = RECEIVER if known == f"{public}()" else known
    # A capital says that something is a class, so only the other classes need a line.
    return {key: value for key, value in table.items() if not last_word(key)[0].isupper()} | USUAL


if __name__ == "__main__":
    lines = [f"{key}\t{value}\n" for key, value in sorted(rows().items())]
    Path(python.__file__).with_name("library.tsv").write_text("".join(lines), "utf-8")
    print(f"{len(lines):,} lines")
