"""Runs the grower's own Splitter on one node, and reports every column's split."""

from libc.math cimport NAN
from libcpp.vector cimport vector

from sklearn_c45._kernels.data.weighted_dataset cimport WeightedDataset
from sklearn_c45._kernels.growing.branching cimport gap_of, set_test
from sklearn_c45._kernels.growing.cases cimport NodeCases
from sklearn_c45._kernels.growing.partition cimport Partitioner
from sklearn_c45._kernels.growing.settings cimport Settings
from sklearn_c45._kernels.growing.split cimport Split
from sklearn_c45._kernels.growing.splitter cimport Splitter, is_eligible
from sklearn_c45._kernels.growing.thresholds cimport Gap, place_thresholds
from sklearn_c45._kernels.model.tree cimport THRESHOLD, Tree, make_leaf

from sklearn_c45._kernels.growing.grow import stop_reason


cdef Tree tests_of(Splitter splitter, const NodeCases* cases):
    """Return a Tree used as a plain list: its node j holds the test of column j.

    The nodes have no children. A column for which the splitter has no split is a leaf.
    """
    cdef WeightedDataset data = splitter.data
    cdef Tree tests = Tree.__new__(Tree)
    cdef vector[Gap] gaps
    cdef Split split
    tests.nodes.resize(data.dataset.features.size())
    tests.categories = splitter.branches
    for feature in range(tests.nodes.size()):
        make_leaf(&tests.nodes[feature])
        tests.nodes[feature].threshold = NAN
    for split in splitter.column_splits:
        set_test(&tests.nodes[split.feature], &split, data)
        if split.kind == THRESHOLD:
            gaps.push_back(gap_of(data.dataset, cases, &split, split.feature))
    place_thresholds(tests, gaps, data, &splitter.settings)
    return tests


def score_columns(WeightedDataset data not None, weights, int depth, Settings settings):
    """Return the NodeScores, described in scores.pyi, of a node at this depth.

    `weights` gives the weight with which each row of `data` reaches the node.
    """
    cdef WeightedDataset at_node
    cdef Partitioner partitioner = Partitioner(data.dataset, settings.missing_branch)
    cdef Splitter splitter = Splitter(data, settings, keep_all=True)
    cdef NodeCases cases
    cdef Split split, winner
    cdef bint is_split = False
    cdef size_t index
    winner.feature = -1  # No column has won yet.
    if weights.any():
        at_node = WeightedDataset(data.dataset, weights)
        with nogil:
            partitioner.make_root(at_node, &cases)
            # 0 is the random seed.
            is_split = splitter.choose(&cases, 0, &winner)
    column_splits = {}
    for split in splitter.column_splits:
        column_splits[split.feature] = {
            "gain": split.gain,
            "cost": split.cost,
            "split_information": split.split_information,
            "is_valid": split.is_valid,
            "is_eligible": is_eligible(splitter, &split),
        }
    # A column that varies at the node has either a sorted list or a histogram.
    varying = {cases.lists[index].feature for index in range(cases.lists.size())}
    for index in range(cases.histograms.size()):
        varying.add(cases.histograms[index].feature)
    class_weights = [
        cases.classes[index].weight for index in range(cases.classes.size())
    ]
    return {
        "stop_reason": stop_reason(class_weights, depth, settings),
        "splits": column_splits,
        "varying": varying,
        "tests": tests_of(splitter, &cases),
        "best": winner.feature if winner.feature >= 0 else None,
        "is_split": is_split,
        "mean_gain": splitter.mean_gain,
        "least_gain": splitter.least_gain,
    }
