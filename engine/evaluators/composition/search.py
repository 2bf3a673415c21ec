"""Finds a tree: split a node in two while that lowers -2 log L + penalty x parameters."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations
from typing import Literal, get_args

import numpy as np

from engine.errors import InputError
from engine.evaluators.composition.dirichlet import Sample, fit_dirichlet
from engine.evaluators.composition.nested import branch_proportions, layer_name
from engine.evaluators.composition.tree import Node, Tree
from engine.progress import report

TreeCriterion = Literal["likelihood", "aic", "bic"]

MAX_SEARCHED_PARTS = 30
_MAX_ENUMERATED_PARTS = 11

_Side = tuple[str, ...]


def find_tree(rows: np.ndarray, parts: Sequence[str], criterion: TreeCriterion = "bic") -> Node:
    """The tree that the greedy search reaches on rows of proportions."""
    if criterion not in get_args(TreeCriterion):
        raise InputError(f"The criterion is {criterion!r}. Use likelihood, aic or bic.")
    if len(parts) > MAX_SEARCHED_PARTS:
        raise InputError(f"The search takes up to {MAX_SEARCHED_PARTS} parts, not {len(parts)}. Give a tree.")
    penalty = {"likelihood": 0.0, "aic": 2.0, "bic": math.log(len(rows))}[criterion]

    @cache
    def cost(node: Node) -> float:
        if len(node) == 1:
            return 0.0
        proportions, log_jacobian = branch_proportions(rows, node, parts)
        _, likelihood = fit_dirichlet(Sample.of(proportions, layer_name(node)))
        return -2 * (likelihood + log_jacobian.sum()) + penalty * len(node)

    def grow(names: _Side) -> Tree:
        if len(names) <= 2:
            return names if len(names) == 2 else names[0]

        def divide(side: _Side) -> list[_Side]:
            return sorted([side, tuple(n for n in names if n not in side)], key=lambda s: names.index(s[0]))

        def split_cost(side: _Side) -> float:
            left, right = divide(side)
            return cost((left, right)) + cost(left) + cost(right)

        report(f"Splitting {len(names)} parts")
        best = _best_side(names, split_cost)
        return tuple(map(grow, divide(best))) if split_cost(best) < cost(names) else names

    return tuple(grow(tuple(parts)))


def _best_side(names: _Side, cost: Callable[[_Side], float]) -> _Side:
    """One side of the best split. With too many splits to try, parts cross over one at a time."""
    if len(names) <= _MAX_ENUMERATED_PARTS:
        sides = (side for size in range(1, len(names)) for side in combinations(names[1:], size))
        return min(sides, key=cost)
    best: _Side = min(combinations(names, 2), key=cost)
    while True:
        moves = [tuple(name for name in names if (name in best) != (name == moved)) for moved in names]
        step = min((side for side in moves if 0 < len(side) < len(names)), key=cost)
        if cost(step) >= cost(best):
            return best
        best = step
