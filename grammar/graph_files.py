"""Where a diagram comes from: the body of `graph:`, a file, or a NetworkX graph."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grammar import limits
from grammar.drawing import ARROWS, Drawing, Place, read_edges, words
from grammar.errors import InputError
from grammar.tokens import Passage, clean

if TYPE_CHECKING:
    import networkx

_FROM = re.compile(
    r"(?:\s|#.*+)*+from\s++(?:\"([^\"\n]+)\"|'([^'\n]+)'|([\w./\\~-]+))(?:[\s;]|#.*+)*+\Z", re.IGNORECASE
)
_LEGACY = re.compile(r"\s*+\S++ [1EOAUS]{1,4} @-?[\d.]+,-?[\d.]+")


def read_file(path: Path | str) -> str:
    """The text of a file, of which no more is read than the limit allows."""
    try:
        with open(path, "rb") as file:
            data = file.read(limits.BYTES + 1)
        if len(data) > limits.BYTES:
            raise InputError(f"the file is larger than the limit of {limits.BYTES // 10**6} MB", file=str(path))
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("this is not UTF-8 text; save the file again as UTF-8", line, file=str(path)) from None
    except OSError as error:
        raise InputError(f"cannot open `{path}`: {error.strerror}", file=str(path)) from None


def is_dot(text: str) -> bool:
    if "{" not in text:
        return False
    from grammar.dot import HEADER

    return bool(HEADER.match(text))


def read_drawing(passage: Passage) -> Drawing:
    """An edge list, dagitty or DOT."""
    if is_dot(passage.text):
        from grammar.dot import read_dot

        drawing = read_dot(passage)
    elif _LEGACY.match(passage.text):
        raise passage.fault("this is dagitty's old format; open it in dagitty and save it again, as `dag { ... }`")
    else:
        drawing = read_edges(passage)
    if not drawing.nodes:
        raise passage.fault("the graph has no nodes; write it as in `graph: X -> Z -> Y; X <-> Y`")
    return drawing


def read_graph_file(text: str) -> Drawing:
    """A file that holds only a diagram. A table of pairs would read as lone nodes, so it is refused."""
    passage = Passage(text)
    if not is_dot(text) and not _LEGACY.match(text) and not any(word in ARROWS for _, word, _ in words(passage)):
        raise InputError("no `graph:` section, and no edges: write them as in `graph: X -> Z -> Y; X <-> Y`")
    return read_drawing(passage)


def linked_path(body: Passage) -> str | None:
    """The path of `graph: from "model.dagitty"`."""
    found = _FROM.match(body.text)
    return found[found.lastindex or 0] if found else None


def read_linked(body: Passage, link: str, file: str | None) -> Drawing:
    if file is None:
        raise body.fault(f'`from "{link}"` is read only in a problem file; put the graph itself in the text')
    path = Path(file).parent / link
    try:
        exists = path.is_file()
    except OSError:
        exists = False
    if not exists:
        raise body.fault(f"no file `{link[:200]}`; the path is relative to the folder of the problem file")
    try:
        drawing = read_graph_file(clean(read_file(path)))
        drawing.order()
    except InputError as error:
        error.file = str(path)
        raise
    tables: list[dict[Any, Place]] = [drawing.nodes, drawing.directed, drawing.bidirected, *drawing.marks.values()]
    for places in tables:  # later messages are about the problem file
        places.update(dict.fromkeys(places, body.place(0)))
    return drawing


def graph_text(graph: networkx.DiGraph[Any]) -> str:
    """A `graph:` section for a DiGraph or MultiDiGraph.

    It reads the node attributes `latent` and `pos` (y upwards, as NetworkX draws), and the edge attribute `bidirected`.
    """
    from grammar.dot import dagitty_text

    if not graph.is_directed():
        raise InputError("the graph is undirected; use a DiGraph, with `bidirected=True` on edges that are `<->`")
    drawing, place = Drawing(), (1, 1)
    names = {node: clean(str(node)) for node in graph}
    for node, attributes in graph.nodes(data=True):
        if (name := names[node]) in drawing.nodes:
            raise InputError(f"two nodes of the graph are both written `{name}`; rename one")
        drawing.node(name, place)
        if attributes.get("latent"):
            drawing.marked("latent")[name] = place
        if (position := attributes.get("pos")) is not None:
            try:
                x, y = map(float, position.strip('"!').split(",") if isinstance(position, str) else position)
            except (TypeError, ValueError):
                raise InputError(f"the `pos` of `{name}` is not two numbers") from None
            drawing.positions[name] = (x, 0.0 - y)
    for first, second, attributes in graph.edges(data=True):
        drawing.edge(names[first], "<->" if attributes.get("bidirected") else "->", names[second], place)
    return f"graph: {dagitty_text(drawing)}\n"
