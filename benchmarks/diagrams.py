"""Families of large problems, the same on every run."""

import random
from itertools import pairwise


def problem(directed, bidirected, action, outcome):
    edges = [f"{a} -> {b}" for a, b in directed] + [f"{a} <-> {b}" for a, b in bidirected]
    return "graph:\n" + "\n".join(edges) + f"\nquery: P({outcome} | do({action}))\n"


def chain(nodes):
    return problem(pairwise(f"V{v}" for v in range(nodes)), [], "V0", f"V{nodes - 1}")


def sparse_edges(nodes, seed=0):
    """One long chain, a further parent for every other node, and a <-> for every fifth.

    The action V1 is confounded with the outcome, so no adjustment set exists, and nearly every node is summed over.
    """
    rng = random.Random(seed)
    directed = [*pairwise(range(nodes)), *((rng.randrange(v - 1), v) for v in range(2, nodes, 2))]
    children = {b for a, b in directed if a == 1}
    free = [v for v in range(2, nodes - 1) if v not in children]
    bidirected = [(1, nodes - 1), *(rng.sample(free, 2) for _ in range(nodes // 5))]
    return *([(f"V{a}", f"V{b}") for a, b in edges] for edges in (directed, bidirected)), "V1", f"V{nodes - 1}"


def sparse(nodes):
    return problem(*sparse_edges(nodes))


def nested_napkins(depth):
    """Each napkin's W is confounded with the outcome, and with the Z of the napkin inside it."""
    order = [name for level in range(depth, 0, -1) for name in (f"W{level}", f"Z{level}")] + ["X", "Y"]
    inner = ["X", *(f"Z{level}" for level in range(1, depth))]
    bidirected = [(f"W{level}", end) for level, z in enumerate(inner, 1) for end in (z, "Y")]
    return problem(pairwise(order), bidirected, "X", "Y")
