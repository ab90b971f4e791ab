"""What `isinstance` says about a variable, in the code that runs only if the test came out one way."""

from idiomary.languages.python.annotations import described_by
from idiomary.languages.python.calls import CallWalker
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.references import class_of, either, options_of

_MAX_TEST_BYTES = 1000  # each operand of a longer chain would read all those before it again


class NarrowingWalker(CallWalker):
    def assume(self, test: Syntax, outcome: bool) -> None:
        """Narrow the variables that a test with this outcome tells about, until the scope widens them."""
        start, end = test.byte_range
        if end - start > _MAX_TEST_BYTES or self.source.find(b"isinstance", start, end) < 0:
            return
        kind, operands = test.type, parts(test)
        if kind in ("parenthesized_expression", "not_operator"):
            self.assume(operands[0], outcome == (kind != "not_operator"))
        elif kind == "boolean_operator":
            if outcome == (test.child_by_field_name("operator").type == "and"):
                for operand in operands:
                    self.assume(operand, outcome)
        elif kind == "call" and self.text(operands[0]) == "isinstance" and len(parts(operands[-1])) == 2:
            subject, classes = parts(operands[-1])
            self.assume_class(subject, classes, outcome)

    def assume_class(self, subject: Syntax, classes: Syntax, outcome: bool) -> None:
        binding = self.variable(subject)
        if binding is None or self.text(subject) == self.scope.instance:
            return
        tested = options_of(described_by(self.text(classes).replace(",", "|"), self.scope))
        known = {class_of(option): option for option in options_of(binding.origin)}
        if not outcome:
            remaining = [option for name, option in known.items() if name + "()" not in tested]
            self.scope.narrow(binding, either(*remaining))
        elif tested and not (known and all(each.startswith("collections.abc.") for each in tested)):
            # What was known of a container's contents still holds.
            self.scope.narrow(binding, either(*(known.get(class_of(each), each) for each in tested)))
