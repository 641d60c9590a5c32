"""Diagrams in TikZ. Only the package itself is needed, with none of its libraries."""

from proofs.render.diagrams.geometry import RADIUS, Route, straight
from proofs.render.diagrams.scene import Scene
from proofs.render.tex import Tex

_TALLEST = 42  # ems
_STYLES = {
    "measured": f"draw, rounded corners=#em, minimum size={2 * RADIUS:g}em, inner sep=0pt",
    "latent": "measured, densely dashed",
    "selection": "measured, double",
    "switch": f"draw, minimum size={2 * RADIUS:g}em, inner sep=0pt",
    "given": "fill=black!15",
    "stressed": "very thick",
    "confounded": "<->, dashed",
    "cut": "black!20",
    "open": "red!75!black, very thick",
}


def _point(point: complex) -> str:
    return f"({round(point.real, 2) + 0:g}, {round(-point.imag, 2) + 0:g})"


def _way(route: Route, start: str, end: str) -> str:
    if route.bend is None:
        hops = (
            f"-- {_point(d)}"
            if (a, b, c, d) == straight(a, d)
            else f".. controls {_point(b)} and {_point(c)} .. {_point(d)}"
            for a, b, c, d in route.curves
        )
        return " ".join([_point(route.curves[0][0]), *hops])
    bend = f"to[bend {'left' if route.bend > 0 else 'right'}={abs(route.bend)}]" if route.bend else "--"
    return f"({start}) {bend} ({end})"


def tikz(scene: Scene, width: float) -> str:
    """The picture shrinks if it would be wider than `width` ems, or taller than a page."""
    low, high = scene.bounds()
    scale = min(1.0, (width - 1) / ((high - low).real + 1), _TALLEST / ((high - low).imag + 1))
    spell, look, used = Tex(), scene.look, {"measured"}
    plain = all(node.name.isascii() and node.name.isalnum() for node in scene.nodes)
    keys = [node.name if plain else f"n{at}" for at, node in enumerate(scene.nodes, 1)]
    lines = []
    for at, node in enumerate(scene.nodes):
        styles = [node.kind, *["given"] * (at in look.given), *["stressed"] * (at in look.ends)]
        used.update(styles)
        if node.stretch:
            styles.append(f"minimum width={2 * (node.stretch + RADIUS):.1f}em")
        elif node.kind != "switch":
            styles.append("circle")
        lines.append(
            f"\\node[{', '.join(styles)}] ({keys[at]}) at {_point(node.place)} {{${spell(node.label).strip()}$}};"
        )
    for at, (link, route) in enumerate(zip(scene.links, scene.routes, strict=True)):
        styles = ["confounded" if link.bidirected else "->", *["cut"] * (at in look.cut), *["open"] * (at in look.open)]
        used.update(styles)
        lines.append(f"\\draw[{', '.join(styles)}] {_way(route, keys[link.start], keys[link.end])};")
    unit = f"x={scale:.3g}em, y={scale:.3g}em" + (f", nodes={{scale={scale:.3g}}}" if scale < 1 else "")
    styles = [f"{name}/.style={{{style}}}" for name, style in _STYLES.items() if name in used]
    options = ",\n    ".join([f"{unit}, >=latex, {'semithick' if scale > 0.5 else 'very thin'}", *styles])
    # Control points lie outside the curves, and would otherwise count towards the picture's size.
    box = f"\\useasboundingbox {_point(low - 0.2 - 0.2j)} rectangle {_point(high + 0.2 + 0.2j)};"
    body = "".join(f"  {line}\n" for line in (box, *lines))
    return f"\\begin{{tikzpicture}}[{options.replace('#', f'{RADIUS * scale * 0.98:.3g}')}]\n{body}\\end{{tikzpicture}}"
