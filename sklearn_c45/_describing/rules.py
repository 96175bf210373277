"""The rules as the user reads them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, overload

from .._model.models import Model, RuleModel
from .conditions import Condition, branch_conditions, merge_conditions
from .presenting import make_frame
from .printing import printable, printable_repr
from .wording import Wording


@printable_repr
@dataclass(frozen=True, slots=True)
class Rule:
    """One rule: if a row meets all the conditions, it has the class.

    Attributes
    ----------
    conditions : tuple of Condition
        Merged into one for each column.
    label : int
        The position of its class in ``classes_``.
    prediction : object
        The class itself.
    cover, errors : float
        The weight of the training cases that meet the conditions, and of those among
        them that have another class.
    confidence : float
        A pessimistic estimate of its accuracy on the new rows that it covers.
    lift : float
        The confidence, divided by its class's share of the training cases.
    decided : float
        The weight of the training cases that it covers and no earlier rule does.
    """

    conditions: tuple[Condition, ...]
    label: int
    prediction: Any
    cover: float
    errors: float
    confidence: float
    lift: float
    decided: float


class Rules(Sequence[Rule]):
    """A fitted model's rules, in the order in which they are tried.

    Attributes
    ----------
    default : Rule
        What applies if no rule does. It has no conditions, and its figures are those
        of the training cases that no rule covers; its confidence is the probability
        of its class.
    """

    def __init__(self, model: RuleModel) -> None:
        # Without the rule set, whose kernel cannot be pickled.
        self._model = Model(model.name, model.schema, model.classes, model.n_threads)
        self._classes = model.classes
        *self._rules, self.default = _list_rules(model)

    def __len__(self) -> int:
        return len(self._rules)

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice) -> list[Rule]: ...
    def __getitem__(self, index: int | slice) -> Rule | list[Rule]:
        return self._rules[index]

    def __repr__(self) -> str:
        wording = Wording(self._model, max_categories=20)
        lines = (
            f"{premise(rule, wording)} → {wording.label(rule.label)}"
            for rule in [*self, self.default]
        )
        return printable("\n".join(lines))

    def to_frame(
        self,
        backend: str = "pandas",
        *,
        feature_names: Iterable[Any] | None = None,
        class_names: Iterable[Any] | None = None,
    ) -> Any:
        """Return a data frame with a row for each rule, and a last for the default.

        Parameters
        ----------
        backend : {"pandas", "polars", "pyarrow"}, default="pandas"
            The library whose frame is made.
        feature_names, class_names : sequence of str, default=None
            Names in place of the model's own, in the order of the columns and of
            ``classes_``.

        Returns
        -------
        frame
            With the columns ``conditions`` (as text), ``class``, ``cover``,
            ``errors``, ``confidence``, ``lift`` and ``decided``. Its rows are the
            positions that ``apply`` returns.
        """
        wording = Wording(self._model, feature_names, class_names)
        rules = [*self, self.default]
        labels = [rule.label for rule in rules]
        columns = {
            "conditions": [premise(rule, wording) for rule in rules],
            "class": self._classes.take(labels)
            if class_names is None
            else [wording.class_names[label] for label in labels],
        }
        for name in ("cover", "errors", "confidence", "lift", "decided"):
            columns[name] = [getattr(rule, name) for rule in rules]
        return make_frame(columns, backend)


def rules_of(model: RuleModel) -> Rules:
    """Return a model's rules, made on first use since that can cost more than fit."""
    if not model.listed:
        model.listed.append(Rules(model))
    rules: Rules = model.listed[0]
    return rules


def premise(rule: Rule, wording: Wording) -> str:
    """Return a rule's conditions as one line."""
    return " and ".join(map(wording.condition, rule.conditions)) or "otherwise"


def rule_conditions(
    model: RuleModel,
    index: int,
    branches: Callable[[int], list[Condition]] | None = None,
) -> list[Condition]:
    """Return a rule's merged conditions. ``branches`` may cache those of each test."""
    rule_set, tree = model.rule_set, model.rule_set.tests
    branches = branches or partial(branch_conditions, tree, model.schema)
    tests, taken = rule_set.branches_taken
    start, stop = rule_set.condition_starts[index : index + 2]
    return merge_conditions(branches(tests[i])[taken[i]] for i in range(start, stop))


def _list_rules(model: RuleModel) -> list[Rule]:
    """Return the rules, and then the default."""
    rule_set = model.rule_set
    branches = cache(partial(branch_conditions, rule_set.tests, model.schema))
    decided = rule_set.decided_totals
    left_right = float(rule_set.decided[len(decided) - 1, rule_set.default])
    [left_shares] = rule_set.probabilities_of([len(decided) - 1])
    figures = zip(
        range(len(decided)),
        rule_set.predicted_class.tolist(),
        [*rule_set.cover.tolist(), decided[-1]],
        [*rule_set.errors.tolist(), decided[-1] - left_right],
        [
            *rule_set.confidence.tolist(),
            float(left_shares[rule_set.default]),
        ],
        decided,
        strict=True,
    )
    prior = rule_set.prior.tolist()
    return [
        Rule(
            tuple(rule_conditions(model, index, branches)),
            label,
            model.classes[label],
            cover,
            errors,
            confidence,
            confidence / prior[label],
            weight,
        )
        for index, label, cover, errors, confidence, weight in figures
    ]
