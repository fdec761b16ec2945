"""Notes each resource that the test makes, and removes them by those IDs, without tagsweep."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from .console import Failed, say

PAUSE_SECONDS = 2
LONGEST_WAIT_SECONDS = 300
LONGEST_CLEANUP_SECONDS = 600
DENIED = {"AccessDenied", "AccessDeniedException", "UnauthorizedOperation", "OperationNotPermitted"}


def code_of(error: Exception) -> str:
    """AWS's error code, or nothing if AWS gave no answer."""
    return str((getattr(error, "response", None) or {}).get("Error", {}).get("Code", ""))


def is_not_found(error: Exception) -> bool:
    code = code_of(error)
    return code.endswith(".NotFound") or code.startswith("NoSuch")


def wait_until(what: str, has_happened: Callable[[], bool]) -> None:
    deadline = time.monotonic() + LONGEST_WAIT_SECONDS
    while not has_happened():
        if time.monotonic() > deadline:
            raise Failed(f"waited {LONGEST_WAIT_SECONDS} seconds in vain for {what}")
        time.sleep(PAUSE_SECONDS)


@dataclass(frozen=True)
class Made:
    """One resource that the test has made."""

    kind: str
    id: str
    # Gives what must not change while it stays. Once it is gone, gives None or raises a "not found".
    describe: Callable[[], object]
    remove: Callable[[], object]

    def __str__(self) -> str:
        return f"{self.kind} {self.id}"

    def state(self) -> object:
        """None if it is gone."""
        try:
            return self.describe()
        except Exception as error:
            if is_not_found(error):
                return None
            raise

    def may_exist(self) -> bool:
        """A look that is denied must not keep it from being removed."""
        try:
            return self.state() is not None
        except Exception as error:
            if code_of(error) in DENIED:
                return True
            raise


def clean_up(made: list[Made]) -> dict[Made, str]:
    """Removes the newest first, and tries again while one holds another. Gives what is left, and why."""
    deadline = time.monotonic() + LONGEST_CLEANUP_SECONDS
    left = dict.fromkeys(reversed(made), "")
    denied: set[Made] = set()
    while True:
        for resource in [resource for resource in left if resource not in denied]:
            try:
                if resource.may_exist():
                    resource.remove()
                    left[resource] = "it is still being deleted"
                if resource.state() is None:
                    # One that was never tried was gone already.
                    if left.pop(resource):
                        say(f"  removed {resource}")
            except Exception as error:  # No failure may keep the others from being removed.
                left[resource] = str(error)
                if code_of(error) in DENIED:
                    denied.add(resource)
        if denied.issuperset(left) or time.monotonic() > deadline:
            return left
        time.sleep(PAUSE_SECONDS)
