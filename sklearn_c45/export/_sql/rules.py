"""A list of rules in SQL: one CASE finds the first that covers a row."""

from ..._describing.rules import rules_of
from ..._model.models import RuleModel
from .inputs import Inputs
from .query import Query


def add_rules(query: Query, model: RuleModel) -> str:
    """Add the steps of a rule set's prediction, and return the name of the last."""
    engine, rules, rule_set = query.engine, rules_of(model), model.rule_set
    conditions = (condition for rule in rules for condition in rule.conditions)
    inputs = Inputs(engine, model.schema, conditions, absent=lambda feature: ())
    first = engine.first_true(
        [" AND ".join(map(inputs.meets, rule.conditions)) for rule in rules]
    )
    source = query.derive("rules", [f"{first} AS matched"], query.read(inputs))
    predicted = engine.pick("matched", list(map(str, rule_set.predicted_class)))
    shares = [
        f"{engine.pick('matched', list(map(engine.number, column)))} AS p{label}"
        for label, column in enumerate(rule_set.probabilities.T.tolist())
    ]
    return query.derive("classes", [*shares, f"{predicted} AS predicted"], source)
