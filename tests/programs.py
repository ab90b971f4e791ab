"""Random but repeatable Python, over so few names that patterns recur and overlap."""

import textwrap

APIS = ["json.load", "json.dump", "os.getcwd", "os.path.join"]
_VARIABLES = ["a", "b", "c"]


def expression(rng, depth=0):
    if depth > 2 or rng.random() < 0.25 * depth:
        return rng.choice([*_VARIABLES, *_VARIABLES, "1", '"é"'])
    arguments = [expression(rng, depth + 1) for _ in range(rng.randrange(3))]
    if rng.random() < 0.15:
        return f"[{', '.join(arguments)}]"
    callee = rng.choice([*APIS, *APIS, "open", "a.read", "b.close"])
    return f"{callee}({', '.join(arguments + rng.choice([[], [], ['indent=2']]))})"


def block(rng, depth=0):
    statements = []
    for _ in range(rng.randint(1, 3 if depth else 5)):
        name, value = rng.choice(_VARIABLES), expression(rng)
        if depth < 2 and rng.random() < 0.25:
            header = rng.choice([f"with {value} as {name}:", f"if {value}:", f"for {name} in {value}:"])
            statements += [header, block(rng, depth + 1)]
            if header.startswith("if") and rng.random() < 0.5:
                statements += ["else:", block(rng, depth + 1)]
        else:
            statements.append(rng.choice([value, f"{name} = {value}"]))
    return textwrap.indent("\n".join(statements), "    ")


def module(rng, functions=4):
    bodies = (f"def f{number}(a, b):\n{block(rng)}\n" for number in range(functions))
    return "import json, os\n" + "".join(bodies)


def repository(rng, files=4):
    return {f"m{number}.py": module(rng) for number in range(files)}
