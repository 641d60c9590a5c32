"""`docalc.check`."""

import json
from collections.abc import Mapping
from typing import Any

from calculus.check import check_saved
from calculus.kernel.theorem import Refused


class Rejected(ValueError):
    """A saved result does not establish what it states."""


def check(result: str | Mapping[str, Any]) -> None:
    """Replay one saved result, given as JSON text or as `to_json()` returns it, with no search.

    Raises `Rejected` unless its certificate or its models establish its verdict and formula for its problem.
    """
    try:
        saved = json.loads(result) if isinstance(result, str) else result
    except (ValueError, RecursionError) as error:
        raise Rejected(f"it is not JSON: {error}") from error
    try:
        check_saved(saved)
    except Refused as error:
        raise Rejected(str(error)) from error
