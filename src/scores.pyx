"""Asks the grower's own chooser about one node, and reports every offer."""

from libc.math cimport NAN
from libcpp.vector cimport vector

from sklearn_c45._kernels.cases cimport Cases
from sklearn_c45._kernels.choosing cimport Chooser, is_eligible
from sklearn_c45._kernels.offer cimport Offer
from sklearn_c45._kernels.partition cimport Partitioner
from sklearn_c45._kernels.sample cimport Sample
from sklearn_c45._kernels.settings cimport Settings
from sklearn_c45._kernels.targets cimport gap_of
from sklearn_c45._kernels.thresholds cimport Gap, place_thresholds
from sklearn_c45._kernels.tree cimport KNOWN, THRESHOLD, Node, Tree, make_leaf


cdef Tree tests_of(Chooser chooser, const Cases* cases):
    """Return a tree without branches, whose node j holds the test of column j."""
    cdef Sample sample = chooser.sample
    cdef Tree tests = Tree.__new__(Tree)
    cdef vector[Gap] gaps
    cdef Node* node
    cdef Offer offer
    tests.nodes.resize(sample.dataset.features.size())
    tests.routes = chooser.routes
    for feature in range(tests.nodes.size()):
        make_leaf(&tests.nodes[feature])
    for offer in chooser.offers:
        node = &tests.nodes[offer.feature]
        node.kind, node.feature, node.threshold = offer.kind, offer.feature, NAN
        if offer.kind == THRESHOLD:
            node.n_children = 2
            node.float32 = sample.dataset.features[offer.feature].float32
            gaps.push_back(gap_of(sample.dataset, cases, &offer, offer.feature))
        elif offer.kind == KNOWN:
            node.n_children = 1
        else:
            node.has_other = offer.n_routes < sample.n_categories[offer.feature]
            node.n_children = offer.n_listed + node.has_other
            node.first_route, node.n_routes = offer.first_route, offer.n_routes
        node.has_missing = offer.has_missing
        node.n_children += node.has_missing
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
            "many_valued": <bint>chooser.many_valued[offer.feature],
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
        "least_gain": chooser.least_gain,
    }
