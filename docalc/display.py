"""How results show themselves: in `print`, in Jupyter, and as files."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from proofs.document import Display, Document, Figure
from proofs.render.formats import DIAGRAM_FORMATS, FORMATS, render
from proofs.render.options import Actions, Options, Target


class Displayed(ABC):
    """Anything that can write a document. One that is a lone formula or a lone diagram displays as such."""

    @abstractmethod
    def _document(self) -> Document: ...

    def render(
        self,
        format: str = "text",
        *,
        standalone: bool = False,
        actions: Actions = "do",
        target: Target = "star",
        width: int | None = None,
    ) -> str:
        """As "text", "latex", "markdown" or "html"; or the diagram as "svg", "tikz", "dot" or "dagitty"."""
        return render(self._document(), format, Options(standalone, actions, target, width))

    def save(self, path: str | os.PathLike[str], format: str | None = None, **options: Any) -> None:
        """Write a file, whole or not at all, in the format of its suffix. The options are those of `render`."""
        from docalc.output import format_of, require_other, write_whole

        path, document = Path(path), self._document()
        format = format or format_of(path, FORMATS + DIAGRAM_FORMATS)
        require_other(path, document.problem.files)
        options.setdefault("standalone", format == "html")
        write_whole(path, render(document, format, Options(**options)))

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        document = self._document()
        only = document.blocks[0] if len(document.blocks) == 1 else None
        formats = {"text/plain": "text", "text/markdown": "markdown", "text/html": "html"}
        if only == Figure():
            formats = {"text/plain": "text", "image/svg+xml": "svg"}
        elif isinstance(only, Display):
            del formats["text/html"]
        return {kind: render(document, format).rstrip("\n") for kind, format in formats.items()}
