"""The order in which cost-complexity pruning cuts a tree, in O(nodes · log nodes).

A test's *price* is the cost that cutting it adds for each leaf it saves. Cutting the
cheapest test again and again would change the prices of all its ancestors each time.
Instead each test's final price is found once, from the bottom up: it takes with it the
tests below that are at least as dear, since their turn would never come. The others
are *links*, cut in order of price. Prices that tie go in breadth-first order.
"""

from libc.stdint cimport int32_t
from libcpp.algorithm cimport sort
from libcpp.queue cimport priority_queue
from libcpp.utility cimport pair
from libcpp.vector cimport vector

import numpy as np

from sklearn_c45._kernels.basics.tolerances cimport at_least, least_to_reach
from sklearn_c45._kernels.model.tree cimport LEAF, Node, Tree

cdef enum:
    NO_LINK = -1

# One for each node. Those of a subtree form a skew heap, with the dearest on top.
cdef struct Link:
    double added_cost
    double saved_leaves
    double price
    int32_t left, right

ctypedef pair[double, int32_t] Priced


cdef int32_t merge(Link* links, int32_t first, int32_t second) noexcept nogil:
    """Return the top of the union of two heaps."""
    cdef int32_t top = NO_LINK, rest
    cdef int32_t* slot = &top
    while first != NO_LINK and second != NO_LINK:
        if links[first].price < links[second].price:
            first, second = second, first
        slot[0] = first
        rest = links[first].right
        links[first].right = links[first].left
        slot = &links[first].left
        first = rest
    slot[0] = second if first == NO_LINK else first
    return top


cdef int find_links(
    Tree tree, const double* costs, vector[Priced]& found
) except -1 nogil:
    """Give each link with its price, in no order."""
    cdef vector[Link] links
    cdef vector[int32_t] waiting
    cdef const Node* node
    cdef Link link
    cdef int32_t index, child, top
    links.resize(tree.nodes.size())
    for index in reversed(range(<int32_t>tree.nodes.size())):
        node = &tree.nodes[index]
        if node.kind == LEAF:
            continue
        link, top = Link(costs[index], -1.0, 0.0, NO_LINK, NO_LINK), NO_LINK
        for child in range(node.first_child, node.first_child + node.n_children):
            link.added_cost -= costs[child]
            link.saved_leaves += tree.nodes[child].weight > 0
            if tree.nodes[child].kind != LEAF:
                top = merge(links.data(), top, child)
        link.price = link.added_cost / link.saved_leaves
        while top != NO_LINK and at_least(links[top].price, link.price, tree.tolerance):
            link.added_cost += links[top].added_cost
            link.saved_leaves += links[top].saved_leaves
            link.price = link.added_cost / link.saved_leaves
            top = merge(links.data(), links[top].left, links[top].right)
        # Dearer than all that are left, so each test is the top of its own heap.
        link.left = top
        links[index] = link

    if tree.nodes[0].kind != LEAF:
        waiting.push_back(0)
    while not waiting.empty():
        index = waiting.back()
        waiting.pop_back()
        found.push_back(Priced(links[index].price, index))
        if links[index].left != NO_LINK:
            waiting.push_back(links[index].left)
        if links[index].right != NO_LINK:
            waiting.push_back(links[index].right)
    return 0


def order_cuts(Tree tree not None, const double[::1] costs not None):
    """Return the sequence of cuts that leads to a single leaf.

    Returns
    -------
    turns : ndarray of shape (node_count,)
        The number of cuts after which each node is a leaf or gone; 0 at a leaf.
    prices : ndarray of shape (n_cuts,)
        The greatest price paid up to each cut; 0 if it is within the tolerance of 0.
    bids : ndarray of shape (n_cuts,)
        The least offer that counts as meeting that price.
    """
    if <size_t>costs.shape[0] != tree.nodes.size():
        raise ValueError("There must be one cost for each node.")
    cdef vector[Priced] links
    with nogil:
        find_links(tree, &costs[0], links)
        sort(links.begin(), links.end())
    cdef Py_ssize_t[::1] turns = np.zeros(tree.nodes.size(), np.intp)
    cdef double[::1] prices = np.empty(links.size()), bids = np.empty(links.size())
    cdef priority_queue[pair[int32_t, double]] tied  # negated nodes, and their prices
    cdef size_t cut, cheapest = 0, n_admitted = 0
    cdef double paid = 0.0, tolerance = tree.tolerance
    cdef const Node* node
    cdef int32_t index, child
    with nogil:
        for cut in range(links.size()):
            while turns[links[cheapest].second]:
                cheapest += 1
            while n_admitted < links.size() and at_least(
                links[cheapest].first, links[n_admitted].first, tolerance
            ):
                tied.push(pair[int32_t, double](
                    -links[n_admitted].second, links[n_admitted].first
                ))
                n_admitted += 1
            turns[-tied.top().first] = cut + 1
            if tied.top().second > max(paid, tolerance):
                paid = tied.top().second
            tied.pop()
            prices[cut], bids[cut] = paid, least_to_reach(paid, tolerance)
        for index in range(<int32_t>tree.nodes.size()):
            node = &tree.nodes[index]
            for child in range(node.first_child, node.first_child + node.n_children):
                if tree.nodes[child].kind != LEAF and not turns[child]:
                    turns[child] = turns[index]
    return turns.base, prices.base, bids.base


def sum_over_leaves(
    Tree tree not None,
    const Py_ssize_t[::1] turns not None,
    const double[::1] amounts not None,
):
    """Return the leaves' total amount after no cut, one cut and so on to the last."""
    if not tree.nodes.size() == <size_t>turns.shape[0] == <size_t>amounts.shape[0]:
        raise ValueError("There must be one turn and one amount for each node.")
    cdef double[::1] changes = np.zeros(turns[0] + 1)
    cdef const Node* node
    cdef int32_t index, child
    cdef double change
    for index in range(<int32_t>tree.nodes.size()):
        if not 0 <= turns[index] <= turns[0]:
            raise ValueError("No node can outlast the root.")
        node, change = &tree.nodes[index], amounts[index]
        for child in range(node.first_child, node.first_child + node.n_children):
            change -= amounts[child]
        changes[turns[index]] += change
    return changes.base.cumsum()
