"""C4.5rules: an ordered list of rules, made from an unpruned tree."""

from .classifier import C45RuleClassifier

__all__ = ["C45RuleClassifier"]
