"""C4.5rules, with every count taken afresh from all the rows.

It starts from a fitted tree and the encoded columns. Weights must add up exactly.
"""

from dataclasses import dataclass
from itertools import product
from math import factorial, log2

import numpy as np

from sklearn_c45._describing.conditions import Relation, branch_conditions
from sklearn_c45._kernels.model.tree import TestKind as Kind

from .error_based import added_errors

SAME_LENGTH = 1e-7  # bits


@dataclass(frozen=True)
class Problem:
    columns: list[np.ndarray]  # numbers or category codes; NaN is unknown
    labels: np.ndarray
    weights: np.ndarray  # all positive
    schema: object
    settings: object
    redundancy: float

    def weigh(self, rows):
        return self.weights[rows].sum()

    def covered(self, conditions):
        rows = np.ones(len(self.labels), bool)
        for condition in conditions:
            rows &= meets(condition, self.columns[condition.feature], self.schema)
        return rows


@dataclass(frozen=True, eq=False)
class Rule:
    conditions: list
    label: int
    rows: np.ndarray
    cover: float
    errors: float
    rate: float
    cost: float


def meets(condition, values, schema):
    known = ~np.isnan(values)
    match condition.relation:
        case Relation.MISSING:
            return ~known
        case Relation.KNOWN:
            return known
        case Relation.IN:
            return np.isin(values, list(condition.codes))
        case Relation.NOT_IN:
            return known & ~np.isin(values, list(condition.codes))
    number = np.float32 if schema.columns[condition.feature].float32 else np.float64
    if condition.low is not None:
        known &= values > number(condition.low)
    if condition.high is not None:
        known &= values <= number(condition.high)
    return known


def paths(tree, schema, node=0, path=()):
    if tree.kind[node] == Kind.LEAF and tree.weighted_n_node_samples[node] > 1 - 1e-9:
        yield list(path), tree.label[node]
    conditions = branch_conditions(tree, schema, node)
    for child, condition in zip(tree.children(node), conditions, strict=True):
        yield from paths(tree, schema, child, (*path, condition))


def baseline(problem, label):
    return 1 - (problem.weigh(problem.labels == label) + 1) / (
        problem.weights.sum() + 2
    )


def assess(problem, conditions, label):
    """Return the cover, the errors, and the observed and pessimistic error rates."""
    rows = problem.covered(conditions)
    cover, errors = problem.weigh(rows), problem.weigh(rows & (problem.labels != label))
    if not cover:
        return 0, 0, 0, baseline(problem, label)
    added = added_errors(cover, errors, problem.settings)
    return cover, errors, errors / cover, (errors + added) / cover


def simplify(problem, conditions, label):
    while conditions:
        *_, observed, rate = assess(problem, conditions, label)
        variants = [
            conditions[:i] + conditions[i + 1 :] for i in range(len(conditions))
        ]
        scores = [assess(problem, variant, label)[2:] for variant in variants]
        if not any(score[0] <= observed or score[1] <= rate for score in scores):
            break
        conditions = variants[
            min(reversed(range(len(scores))), key=lambda i: scores[i][1])
        ]
    return conditions


def entropy(weights, total):
    return sum(weight / total * log2(total / weight) for weight in weights if weight)


def condition_costs(problem, tree):
    outcomes, stated = [], []
    for feature, values in enumerate(problem.columns):
        n_categories = problem.schema.n_categories[feature]
        if n_categories >= 0:
            weights = [problem.weigh(values == code) for code in range(n_categories)]
            outcomes.append(entropy(weights, problem.weights.sum()))
            if problem.settings.cardinality_correction:
                n_categories = np.count_nonzero(weights)
        else:
            n_values = len(np.unique(values))
            outcomes.append(1 + log2(n_values) / 2 if n_values > 1 else 0)
        grouped = Kind.GROUPED in tree.kind[tree.feature == feature]
        stated.append((outcomes[-1], n_categories if grouped else outcomes[-1]))
    naming = entropy(outcomes, sum(outcomes)) / problem.redundancy
    return np.array(stated) + naming


def make_pool(problem, tree):
    costs, pool, seen = condition_costs(problem, tree), [], set()
    for path, label in paths(tree, problem.schema):
        conditions = simplify(problem, path, label)
        cover, errors, _, rate = assess(problem, conditions, label)
        key = label, frozenset(meaning(each, problem.schema) for each in conditions)
        if not conditions or rate >= baseline(problem, label) or key in seen:
            continue
        seen.add(key)
        cost = log2(len(conditions)) - log2(factorial(len(conditions)))
        cost += sum(costs[each.feature, int(lists(each))] for each in conditions)
        rows = problem.covered(conditions) & (rate <= 0.7)
        pool.append(Rule(conditions, label, rows, cover, errors, rate, cost))
    return pool


def lists(condition):
    return condition.relation in (Relation.IN, Relation.NOT_IN)


def meaning(condition, schema):
    """Return what is equal for two conditions that the same values meet."""
    if not lists(condition):
        return condition
    codes = np.arange(schema.n_categories[condition.feature], dtype=float)
    return condition.feature, meets(condition, codes, schema).tobytes()


def marking(cases, marked, expected):
    if expected == 0:
        return 0 if marked == 0 else 1e6
    if expected >= cases:
        return 0 if marked == cases else 1e6
    share = expected / cases
    return -marked * log2(share) - (cases - marked) * log2(1 - share)


def union(problem, rules):
    return np.any([np.zeros(len(problem.labels), bool), *(r.rows for r in rules)], 0)


def description_length(problem, rules, mask, label):
    rules = [rule for rule, chosen in zip(rules, mask, strict=True) if chosen]
    rows, own = union(problem, rules), problem.labels == label
    inside, outside = problem.weigh(rows), problem.weigh(~rows)
    wrong, missed = problem.weigh(rows & ~own), problem.weigh(~rows & own)
    mean = (wrong + missed) / 2
    if inside > outside:
        exceptions = marking(inside, wrong, mean) + marking(outside, missed, missed)
    else:
        exceptions = marking(inside, wrong, wrong) + marking(outside, missed, mean)
    theory = sum(rule.cost for rule in rules) - log2(factorial(len(rules)))
    return theory / 2 + log2(inside + outside) + exceptions


def choose(problem, rules, label, random_state):
    def shortest(masks):
        lengths = np.array(
            [description_length(problem, rules, m, label) for m in masks]
        )
        return masks[np.argmax(lengths <= lengths.min() + SAME_LENGTH)]

    def descend(mask):
        moves = np.eye(len(rules), dtype=bool)
        while (best := shortest([mask, *(mask ^ moves)])) is not mask:
            mask = best
        return mask

    if len(rules) <= 10:
        masks = [mask[::-1] for mask in product([False, True], repeat=len(rules))]
    else:
        starts = [random_state.random_sample(len(rules)) < t / 10 for t in range(11)]
        masks = [descend(start) for start in starts]
    return [rule for rule, chosen in zip(rules, shortest(masks), strict=True) if chosen]


def arrange(problem, by_class):
    ordered, waiting = [], sorted(by_class)
    while waiting:
        free = ~union(problem, ordered)
        wrong = [
            problem.weigh(free & union(problem, by_class[c]) & (problem.labels != c))
            for c in waiting
        ]
        label = waiting.pop(np.argmin(wrong))
        ordered += sorted(by_class[label], key=lambda rule: rule.rate)
    return ordered


def first_rules(problem, rules):
    return np.argmax([*(r.rows for r in rules), np.ones(len(problem.labels), bool)], 0)


def accuracy(problem, rules, default):
    labels = np.array([*(rule.label for rule in rules), default])
    return problem.weigh(labels[first_rules(problem, rules)] == problem.labels)


def sift(problem, rules, default):
    for place in range(len(rules)):
        without = rules[:place] + rules[place + 1 :]
        if accuracy(problem, without, default) > accuracy(problem, rules, default):
            return sift(problem, without, default)
    return rules


def induce(problem, pool, random_state):
    """Return the final list of rules, and the default class."""
    classes = np.unique(problem.labels)
    by_class = {
        c: choose(problem, [rule for rule in pool if rule.label == c], c, random_state)
        for c in classes
    }
    rules = arrange(problem, by_class)
    left = ~union(problem, rules)
    default = max(
        classes,
        key=lambda c: (
            problem.weigh(left & (problem.labels == c)),
            problem.weigh(problem.labels == c),
        ),
    )
    return sift(problem, [rule for rule in rules if rule.rows.any()], default), default
