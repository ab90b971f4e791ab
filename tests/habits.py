"""A corpus in which some steps are usual, for the tests of `review`."""

# Each is written out 20 times, and the first `count` have the step.
HABITS = {
    "fetch": (18, "return net.fetch(url{n}, timeout={n})", "return net.fetch(url{n})"),
    "connect": (
        18,
        "link = net.connect({n})\nlink.send({n})\nlink.close()",
        "link = net.connect({n})\nlink.send({n})",
    ),
    "find": (20, "found = net.find({n})\nif found is None:\n    return {n}\nprint(found.name)", ""),
    "spawn": (20, "task = net.spawn({n})\ntask.start()", ""),
    "sleep": (20, "await net.sleep({n})", ""),
    "clean": (20, "return net.Text({n}).clean()", ""),
    "parse": (20, "return net.parse({n})", ""),
    "fail": (20, "raise net.LinkError({n})", ""),
    "retry": (20, "net.retry({n}, attempts=3)", ""),
    "post": (18, "net.post({n}, queue=x)", "net.post({n})"),
    "sort": (12, "net.sort({n}, reverse=True)", "net.sort({n})"),
}
PLUGIN = """
class Plugin{n}(net.Plugin):
    def setup(self):
        super().setup()
        self.size = {n}
    def run(self):
        return {n}
"""


def usual_code(n):
    bodies = {name: has if n < count else lacks for name, (count, has, lacks) in HABITS.items()}
    functions = (f"async def {name}{n}():\n" + indented(body) for name, body in bodies.items())
    return ("import net\n" + "".join(functions) + PLUGIN).replace("{n}", str(n))


def indented(body):
    return "".join(f"    {line}\n" for line in body.split("\n"))


def module(body):
    """A file whose third line is the first of `body`."""
    return "import net\nasync def mine(x):\n" + indented(body)
