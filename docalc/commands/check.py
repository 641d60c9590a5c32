"""`docalc check`."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from docalc.api.check import Rejected
from docalc.api.check import check as check_result
from docalc.batch import files_argument

_VALUE = re.compile(r"\S")


def _results(text: str) -> Iterator[tuple[int, Any]]:
    """Each JSON value and its line, whether they stand one to a line, are indented, or are gathered in a list."""
    decoder, line, rest = json.JSONDecoder(), 1, 0
    while found := _VALUE.search(text, rest):
        start = found.start()
        line += text.count("\n", rest, start)
        value, rest = decoder.raw_decode(text, start)
        yield from ((line, item) for item in (value if isinstance(value, list) else [value]))
        line += text.count("\n", start, rest)


def _check_file(file: str) -> bool:
    accepted = []
    try:
        for line, result in _results(Path(file).read_text(encoding="utf-8-sig")):
            try:
                check_result(result)
            except Rejected as error:
                click.echo(f"{file}:{line}: not accepted: {error}")
                accepted.append(False)
            else:
                click.echo(f"{file}:{line}: checked: {result['verdict']}")
                accepted.append(True)
    except json.JSONDecodeError as error:
        cause = f"{error.lineno}:{error.colno}: this is not JSON ({error.msg})"
    except UnicodeDecodeError:
        cause = "1:1: this is not UTF-8 text"
    except (ValueError, RecursionError):
        cause = "1:1: a number is too long, or the nesting too deep"
    except OSError as error:
        cause = f"1:1: cannot be read ({error.strerror})"
    else:
        if accepted:
            return all(accepted)
        cause = "1:1: there is no result in it"
    click.echo(f"{file}:{cause}; save results with `docalc prove FILE -o SAVED.json`", err=True)
    return False


@click.command()
@files_argument
def check(files: tuple[str, ...]) -> None:
    """Replay saved results, with no search.

    Exits 0 only if each certificate, or each set of models, establishes its verdict and formula for its problem.
    """
    accepted = [_check_file(file) for file in files]
    sys.exit(0 if all(accepted) else 1)
