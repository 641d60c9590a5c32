"""Subgraphs as lists of edges. A model of a subgraph is a model of the graph."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from grammar.masks import bits, mask_of
from grammar.problem import Graph
from proofs.refute.sample import bidirected


class Edge(NamedTuple):
    """`tail -> head`, or `tail <-> head` with the lower number first."""

    tail: int
    head: int
    both: bool = False


def confounding(first: int, second: int) -> Edge:
    return Edge(min(first, second), max(first, second), True)


def edges_of(graph: Graph, within: int = -1) -> list[Edge]:
    directed = [Edge(tail, head) for head in bits(graph.nodes & within) for tail in bits(graph.parents[head] & within)]
    return directed + [Edge(a, b, True) for a, b in bidirected(graph) if within >> a & within >> b & 1]


def ends(edges: Iterable[Edge]) -> int:
    return mask_of(node for edge in edges for node in edge[:2])


def subgraph(graph: Graph, edges: Iterable[Edge]) -> Graph:
    """All of the nodes, and only these edges."""
    parents, spouses = [0] * len(graph.names), [0] * len(graph.names)
    for tail, head, both in edges:
        if both:
            spouses[tail] |= 1 << head
            spouses[head] |= 1 << tail
        else:
            parents[head] |= 1 << tail
    return replace(graph, parents=tuple(parents), spouses=tuple(spouses))


def connections(graph: Graph, kept: int) -> dict[Edge, list[Edge]]:
    """Each edge of the latent projection onto `kept`, with a short path of the graph that gives it."""
    found: dict[Edge, list[Edge]] = {}
    towards: dict[int, dict[int, int]] = {}  # for each kept node, the next step to it from its hidden ancestors

    def path(start: int, end: int) -> list[Edge]:
        edges = []
        while start != end:
            edges.append(Edge(start, start := towards[end][start]))
        return edges

    reach: dict[int, int] = {}
    for end in bits(kept):
        steps = towards[end] = {}
        queue = [end]
        for node in queue:
            for parent in bits(graph.parents[node]):
                if parent not in steps:
                    steps[parent] = node
                    if kept >> parent & 1:
                        found[Edge(parent, end)] = path(parent, end)
                    else:
                        queue.append(parent)
        joined = 0
        for node in queue:
            joined |= graph.spouses[node] | 1 << node
        for other, theirs in reach.items():
            if joined & theirs:
                top = next(node for node in queue if (graph.spouses[node] | 1 << node) & theirs)
                start = top if theirs >> top & 1 else (graph.spouses[top] & theirs).bit_length() - 1
                bridge = [confounding(top, start)] * (top != start)
                found[confounding(other, end)] = [*path(top, end), *bridge, *path(start, other)]
        reach[end] = mask_of(queue)
    return found
