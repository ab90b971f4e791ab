"""Random but repeatable Python, over so few names that patterns recur and overlap."""

import textwrap

APIS = ["json.load", "json.dump", "os.getcwd", "os.path.join"]
# The first three of each list are assigned to, and the rest are only read.
_VARIABLES = ["a", "b", "c"]
_IN_FUNCTION = [*_VARIABLES, "shared", "json.load", "os.environ"]
_IN_METHOD = ["self.a", "b", "self.c", "shared", "json.load"]
_DECORATORS = ["", "", "@functools.cache\n", "@functools.wraps(json.load)\n"]


def expression(rng, depth=0, names=_VARIABLES):
    if depth > 2 or rng.random() < 0.25 * depth:
        return rng.choice([*names, *names, "1", '"é"'])
    arguments = [expression(rng, depth + 1, names) for _ in range(rng.randrange(3))]
    if rng.random() < 0.15:
        return f"[{', '.join(arguments)}]"
    callee = rng.choice([*APIS, *APIS, "open", f"{names[0]}.read", "b.close"])
    return f"{callee}({', '.join(arguments + rng.choice([[], [], ['indent=2']]))})"


def block(rng, depth=0, names=_VARIABLES):
    statements = []
    for _ in range(rng.randint(1, 3 if depth else 5)):
        name, value = rng.choice(names[:3]), expression(rng, 0, names)
        if depth < 2 and rng.random() < 0.25:
            header = rng.choice([f"with {value} as {name}:", f"if {value}:", f"for {name} in {value}:"])
            statements += [header, block(rng, depth + 1, names)]
            if header.startswith("if") and rng.random() < 0.5:
                statements += ["else:", block(rng, depth + 1, names)]
        else:
            statements.append(rng.choice([value, f"{name} = {value}"]))
    return textwrap.indent("\n".join(statements), "    ")


def module(rng, functions=4):
    bodies = (f"def f{number}(a, b):\n{block(rng)}\n" for number in range(functions))
    return "import json, os\n" + "".join(bodies)


def function(rng, name, parameters, names):
    return f"{rng.choice(_DECORATORS)}def {name}({parameters}):\n{block(rng, rng.choice([1, 2]), names)}\n"


def class_(rng, name):
    members = [f"def __init__(self, b):\n    self.a = {expression(rng)}\n"]
    members += [f"indent = {expression(rng, 1)}\n"] * rng.randrange(2)
    for method in rng.sample(["default", "encode", "load", "save"], rng.randint(1, 3)):
        members.append(function(rng, method, "self, b", _IN_METHOD))
    bases = rng.choice(["", "(json.JSONEncoder)", "(json.JSONEncoder)"])
    return f"{rng.choice(_DECORATORS)}class {name}{bases}:\n{textwrap.indent(''.join(members), '    ')}"


def linked_module(rng):
    """Its units share a module's variable and `self.x`, and it has every kind of use."""
    definitions = [function(rng, f"f{number}", "a, b", _IN_FUNCTION) for number in range(2)]
    definitions += [class_(rng, f"C{number}") for number in range(2)]
    inner = textwrap.indent(function(rng, "inner", "c", _IN_FUNCTION), "    ")
    definitions.append(function(rng, "outer", "a, b", _IN_FUNCTION) + inner)
    rng.shuffle(definitions)
    return (
        f"import functools, json, os\nshared = {expression(rng)}\n{''.join(definitions)}{expression(rng)}\n"
    )


def repository(rng, files=4, module=module):
    return {f"m{number}.py": module(rng) for number in range(files)}


def linked_repository(rng, files=4):
    return repository(rng, files, linked_module)
