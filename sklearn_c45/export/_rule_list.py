"""A list of rules as text and as a web page."""

from html import escape

from .._describing.formatting import cases_and_errors, counted, weight_text
from .._describing.rules import Rule, rules_of
from .._describing.wording import Wording
from .._model.models import RuleModel
from ._labels import class_chip

_TABLE = """<p class="c45-summary">{summary}</p>
<table class="c45-rules">
<thead>
<tr><th>Rule</th><th>If</th><th>Then</th>\
<th title="Training cases that meet the conditions">Cover</th>\
<th title="Those of them that have another class">Errors</th>\
<th title="A pessimistic estimate of the accuracy on new cases">Confidence</th>\
<th title="The confidence over the class's share of all cases">Lift</th>\
<th title="Training cases that no earlier rule covers">Decided</th></tr>
</thead>
<tbody>
{rows}
</tbody>
</table>"""


def rules_text(model: RuleModel, wording: Wording, spacing: int, decimals: int) -> str:
    """Return each rule's figures, and a line for each of its conditions."""
    rules, indent = rules_of(model), " " * (spacing + 1)
    lines = []
    for number, rule in enumerate(rules):
        counts = cases_and_errors(rule.cover, rule.errors, decimals)
        lines.append(
            f"rule {number}: {wording.label(rule.label)} ({counts}; "
            f"confidence {rule.confidence:.1%}, lift {rule.lift:.2f})"
        )
        lines += (
            f"{indent}{'and' if position else 'if '} {wording.condition(condition)}"
            for position, condition in enumerate(rule.conditions)
        )
    default = rules.default
    counts = cases_and_errors(default.cover, default.errors, decimals)
    lines.append(f"otherwise: {wording.label(default.label)} ({counts})")
    return "\n".join(lines) + "\n"


def rules_html(model: RuleModel, wording: Wording) -> str:
    """Return the body of a page, with a row for each rule."""
    rules = rules_of(model)
    rows = [_row(str(number), rule, wording) for number, rule in enumerate(rules)]
    cases = sum(rule.decided for rule in [*rules, rules.default])
    summary = [
        counted(len(rules), "rule", "rules"),
        counted(cases, "training case", "training cases"),
        "the first rule that applies decides",
    ]
    return _TABLE.format(
        summary=" · ".join(map(escape, summary)),
        rows="\n".join([*rows, _row("", rules.default, wording)]),
    )


def _row(number: str, rule: Rule, wording: Wording) -> str:
    conditions = "<br><small>and</small> ".join(
        f"<bdi>{escape(wording.condition(condition))}</bdi>"
        for condition in rule.conditions
    )
    figures = [
        weight_text(rule.cover),
        weight_text(rule.errors),
        f"{rule.confidence:.1%}",
        f"{rule.lift:.2f}",
        weight_text(rule.decided),
    ]
    cells = [
        number,
        conditions or "<small>otherwise</small>",
        class_chip(rule.label, wording),
        *map(escape, figures),
    ]
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
