"""A list of rules in SQL: one CASE finds the first that covers a row."""

from ..._rules import C45RuleClassifier
from .inputs import Inputs
from .query import Query


def add_rules(query: Query, model: C45RuleClassifier) -> str:
    """Add the steps of a rule set's prediction, and return the name of the last."""
    engine, rules, rule_set = query.engine, model.rules_, model._rule_set
    conditions = (condition for rule in rules for condition in rule.conditions)
    inputs = Inputs(engine, model._schema, conditions, absent=lambda feature: ())
    first = engine.first_true(
        [" AND ".join(map(inputs.meets, rule.conditions)) for rule in rules]
    )
    source = query.derive("rules", [f"{first} AS matched"], query.read(inputs))
    verdict = engine.pick("matched", list(map(str, rule_set.verdict_labels)))
    shares = [
        f"{engine.pick('matched', list(map(engine.number, column)))} AS p{label}"
        for label, column in enumerate(rule_set.probabilities.T.tolist())
    ]
    return query.derive("verdicts", [*shares, f"{verdict} AS verdict"], source)
