"""The call that a thread is working for. Its id, deadline and cancellation follow the work downstream."""

import re
import secrets

from idiomary import deadlines

REQUEST_ID = "x-request-id"


class Call(deadlines.Deadline):
    def __init__(self, id: str = "", seconds: float | None = None) -> None:
        """A caller's own `id` is kept if it is fit for a log and a header."""
        super().__init__(seconds)
        self.id = id if re.fullmatch(r"[\w.:-]{1,64}", id, re.ASCII) else secrets.token_hex(8)


def served() -> Call | None:
    deadline = deadlines.current()
    return deadline if isinstance(deadline, Call) else None


def current() -> Call:
    """Outside any call, a new one with no deadline."""
    return served() or Call()
