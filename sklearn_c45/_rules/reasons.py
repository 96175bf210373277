"""What ``explain`` says of a rule set: the rule that decided each row."""

from typing import Any

from .._explaining.reasons import Outcome, Paths, Reasons, find_reasons
from .classifier import C45RuleClassifier


@find_reasons.register
def _(model: C45RuleClassifier, X: Any) -> Reasons:
    verdicts = model.apply(X)
    rules, rule_set = model.rules_, model._rule_set

    def describe(verdict: int) -> Outcome:
        is_rule = verdict < len(rules)
        rule = rules[verdict] if is_rule else rules.default
        return Outcome(
            f"rule {verdict}" if is_rule else "default",
            list(rule.conditions),
            rule.label,
            rule.decided,
            rule_set.probabilities_of([verdict])[0],
        )

    return Reasons(
        rule_set.verdict_labels.take(verdicts),
        rule_set.probabilities_of(verdicts),
        describe,
        Paths.one_each(verdicts),
    )
