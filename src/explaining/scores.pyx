"""Asks the grower's own chooser about one node, and reports every offer."""

from libc.math cimport NAN
from libcpp.vector cimport vector

from sklearn_c45._kernels.cases cimport Cases
from sklearn_c45._kernels.choosing cimport Chooser, is_eligible
from sklearn_c45._kernels.offer cimport Offer
from sklearn_c45._kernels.partition cimport Partitioner
from sklearn_c45._kernels.sample cimport Sample
from sklearn_c45._kernels.settings cimport Settings
from sklearn_c45._kernels.targets cimport gap_of, take_test
from sklearn_c45._kernels.thresholds cimport Gap, place_thresholds
from sklearn_c45._kernels.tree cimport THRESHOLD, Tree, make_leaf


cdef Tree tests_of(Chooser chooser, const Cases* cases):
    """Return a tree without branches, whose node j holds the test of column j."""
    cdef Sample sample = chooser.sample
    cdef Tree tests = Tree.__new__(Tree)
    cdef vector[Gap] gaps
    cdef Offer offer
    tests.nodes.resize(sample.dataset.features.size())
    tests.routes = chooser.routes
    for feature in range(tests.nodes.size()):
        make_leaf(&tests.nodes[feature])
        tests.nodes[feature].threshold = NAN
    for offer in chooser.offers:
        take_test(&tests.nodes[offer.feature], &offer, sample)
        if offer.kind == THRESHOLD:
            gaps.push_back(gap_of(sample.dataset, cases, &offer, offer.feature))
    place_thresholds(tests, gaps, sample, &chooser.settings)
    return tests


def score_columns(Sample sample not None, weights, Settings settings):
    """Return the ballot of the node whose cases are the sample's rows so weighted."""
    cdef Sample at_node
    cdef Partitioner partitioner = Partitioner(sample.dataset, settings.missing_branch)
    cdef Chooser chooser = Chooser(sample, settings, thorough=True)
    cdef Cases cases
    cdef Offer offer, winner
    cdef bint splits = False
    cdef size_t index
    winner.feature = -1
    if weights.any():
        at_node = Sample(sample.dataset, weights)
        with nogil:
            partitioner.start(at_node, &cases)
            splits = chooser.choose(&cases, 0, &winner)
    offers = {}
    for offer in chooser.offers:
        offers[offer.feature] = {
            "gain": offer.gain,
            "cost": offer.cost,
            "split_information": offer.split_information,
            "stands": offer.stands,
            "eligible": is_eligible(chooser, &offer),
        }
    varying = {cases.lists[index].feature for index in range(cases.lists.size())}
    for index in range(cases.histograms.size()):
        varying.add(cases.histograms[index].feature)
    return {
        "offers": offers,
        "varying": varying,
        "tests": tests_of(chooser, &cases),
        "best": winner.feature if winner.feature >= 0 else None,
        "splits": splits,
        "mean_gain": chooser.mean_gain,
        "least_gain": chooser.least_gain,
    }
