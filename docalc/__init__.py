"""A theorem prover for causal inference: every yes is a checked proof, and every no comes with explicit models."""

from importlib import import_module
from typing import TYPE_CHECKING

from grammar.errors import InputError

if TYPE_CHECKING:
    from docalc.api.bounds import bounds
    from docalc.api.check import Rejected, check
    from docalc.api.estimate import estimate
    from docalc.api.evaluate import evaluate
    from docalc.api.examples import example, examples
    from docalc.api.graph import graph
    from docalc.api.prove import prove
    from docalc.api.results import Formula, Result, Step
    from docalc.api.suggest import suggest
    from docalc.api.verify import Verification, verify

__all__ = [
    "Formula",
    "InputError",
    "Rejected",
    "Result",
    "Step",
    "Verification",
    "bounds",
    "check",
    "estimate",
    "evaluate",
    "example",
    "examples",
    "graph",
    "prove",
    "suggest",
    "verify",
]

_HOMES = {
    "Formula": "results",
    "Result": "results",
    "Step": "results",
    "Rejected": "check",
    "example": "examples",
    "Verification": "verify",
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # On demand, so that one proof does not wait for pandas and SciPy.
        if name not in __all__:
            raise AttributeError(f"module 'docalc' has no attribute {name!r}")
        return getattr(import_module(f"docalc.api.{_HOMES.get(name, name)}"), name)
