"""Steps whose lack is usually a mistake. Others, such as `axis=`, are more often left out on purpose.

Nothing is reported for being listed here: similar places must still take the step. But any other step is
reported only on request, or where an edit removed it.
"""

from idiomary.engine.review import steps
from idiomary.engine.review.steps import Step
from idiomary.sast.labels import label_id

# They guard against hangs, silent failures, unsafe input and dependence on the machine.
_KEYWORDS = """
    timeout check verify exc_info
    encoding newline map_location
    weights_only allow_pickle Loader filter autoescape usedforsecurity
"""
# They finish what was begun, or ask whether it worked.
_METHODS = """
    raise_for_status check_returncode Err join wait Wait commit Commit Rollback
    release unlock Unlock RUnlock Stop Flush zero_grad
"""
_LABELS = {label_id(f"{word}=#") for word in _KEYWORDS.split()} | {
    label_id(f"#.{word}(#)") for word in _METHODS.split()
}


def is_failure(name: str) -> bool:
    """Whether a call makes something whose only purpose is to be raised or returned."""
    return any(word in name for word in ("Error", "Exception", "Warning"))


def is_safeguard(step: Step) -> bool:
    if step.kind in (steps.KEYWORD, steps.ON_RESULT, steps.ON_RECEIVER):
        return step.label in _LABELS
    return step.kind in (steps.AWAIT, steps.CLOSE) or step.part == steps.ERROR
