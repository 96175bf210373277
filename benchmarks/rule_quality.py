"""Compare C45RuleClassifier with C4.5rules: errors, rules, and the time of a fit.

    C45_REFERENCE_DIR=... python benchmarks/rule_quality.py [--seeds 10]

The folder holds the classic data sets, and C4.5rules' figures for the same ten folds.
"""

import argparse
from functools import partial
from statistics import fmean, geometric_mean

from common import best_times, reference_data

from sklearn_c45 import C45Classifier, C45RuleClassifier


def cross_validate(data, seed):
    """Return the share of errors, and the mean number of rules."""
    errors, sizes = 0, []
    for train, test in data.folds():
        model = C45RuleClassifier(random_state=seed)
        model.fit(data.X.iloc[train], data.y[train])
        errors += (model.predict(data.X.iloc[test]) != data.y[test]).sum()
        sizes.append(len(model.rules_))
    return errors / len(data.y), fmean(sizes)


def summarise(results):
    errors, sizes = zip(*results, strict=True)
    return fmean(errors), geometric_mean(sizes)


def show(name, *results):
    print(f"{name:16}", *(f"{error:9.2%} {size:7.2f}" for error, size in results))


def compare_quality(n_seeds):
    recorded = {
        name: (entry["rules"]["error"], entry["rules"]["mean_rules"])
        for name, entry in reference_data.recorded_accuracy().items()
        if entry.get("rules")
    }
    print(f"{'':16} {'sklearn-c45':>17} {'C4.5rules':>17}")
    ours = []
    for name, theirs in recorded.items():
        data = reference_data.load(name)
        ours.append([cross_validate(data, seed) for seed in range(n_seeds)])
        show(name, map(fmean, zip(*ours[-1], strict=True)), theirs)
    for seed, results in enumerate(zip(*ours, strict=True)):
        show(
            f"all {len(ours)}, seed {seed}",
            *map(summarise, (results, recorded.values())),
        )


def compare_times(name):
    data = reference_data.load(name)
    tree, rules = C45Classifier(), C45RuleClassifier(random_state=0)
    for step, arguments in {"fit": (data.X, data.y), "predict": (data.X,)}.items():
        calls = (partial(getattr(model, step), *arguments) for model in (tree, rules))
        of_tree, of_rules = (1000 * seconds for seconds in best_times(*calls))
        print(
            f"{name} {step}: tree {of_tree:.1f} ms, {len(rules.rules_)} rules "
            f"{of_rules:.1f} ms ({of_rules / of_tree:.1f} times)"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=1, help="searches for each fold")
    compare_quality(parser.parse_args().seeds)
    for name in ("adult", "letter"):
        compare_times(name)
