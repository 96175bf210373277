"""C4.5rules: an ordered list of rules, made from an unpruned tree."""

from . import reasons as reasons
from .classifier import C45RuleClassifier
from .listing import Rule, Rules

__all__ = ["C45RuleClassifier", "Rule", "Rules"]
