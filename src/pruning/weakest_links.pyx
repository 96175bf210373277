"""The order in which cost-complexity pruning cuts a tree, in O(nodes · log nodes).

A test's effective *alpha* is the cost that cutting it adds for each leaf it saves.
Cutting the test of least alpha again and again would change the alphas of all its
ancestors each time. Instead each test's final alpha is found once, from the bottom up.
A test absorbs those below it whose alpha is at least its own, since it would be cut
before them. The tests that are never absorbed are the *links*. They are cut in order
of alpha, and on a tie in breadth-first order.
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

# A test, together with the tests that it has absorbed. There is one for each node. The
# links of a subtree form a skew heap (a binary heap that is quick to merge), with the
# highest alpha on top.
cdef struct Link:
    double added_cost
    double saved_leaves
    double alpha
    # Its children in the heap, not in the tree, or NO_LINK.
    int32_t left, right

ctypedef pair[double, int32_t] AlphaAndNode


cdef int32_t merge(Link* links, int32_t first, int32_t second) noexcept nogil:
    """Merge two skew heaps, and return the top of the result.

    `first` and `second` are the heaps' tops, as positions in `links`. An empty heap is
    NO_LINK.
    """
    cdef int32_t top = NO_LINK, rest
    # Where the next link is to be attached.
    cdef int32_t* slot = &top
    while first != NO_LINK and second != NO_LINK:
        if links[first].alpha < links[second].alpha:
            first, second = second, first
        slot[0] = first
        # Go on merging with its right child, and put the result on its left. Swapping
        # sides like this keeps merges cheap on average.
        rest = links[first].right
        links[first].right = links[first].left
        slot = &links[first].left
        first = rest
    slot[0] = second if first == NO_LINK else first
    return top


cdef int find_links(
    Tree tree, const double* costs, vector[AlphaAndNode]& found
) except -1 nogil:
    """Append each link's alpha and node to `found`, in no order.

    `costs` has each node's cost as a leaf.
    """
    cdef vector[Link] links
    cdef vector[int32_t] waiting
    cdef const Node* node
    cdef Link link
    cdef int32_t index, child, top
    links.resize(tree.nodes.size())
    # Children come after their parent, so going backwards visits them first.
    for index in reversed(range(<int32_t>tree.nodes.size())):
        node = &tree.nodes[index]
        if node.kind == LEAF:
            continue
        # The leaves saved start at -1, because the cut test becomes a leaf itself.
        link, top = Link(costs[index], -1.0, 0.0, NO_LINK, NO_LINK), NO_LINK
        for child in range(node.first_child, node.first_child + node.n_children):
            link.added_cost -= costs[child]
            link.saved_leaves += tree.nodes[child].weight > 0
            if tree.nodes[child].kind != LEAF:
                top = merge(links.data(), top, child)
        link.alpha = link.added_cost / link.saved_leaves
        while top != NO_LINK and at_least(links[top].alpha, link.alpha, tree.tolerance):
            link.added_cost += links[top].added_cost
            link.saved_leaves += links[top].saved_leaves
            link.alpha = link.added_cost / link.saved_leaves
            top = merge(links.data(), links[top].left, links[top].right)
        # Its alpha is above all that are left, so the test is the top of its heap.
        link.left = top
        links[index] = link

    # The root's heap now holds every test that was not absorbed.
    if tree.nodes[0].kind != LEAF:
        waiting.push_back(0)
    while not waiting.empty():
        index = waiting.back()
        waiting.pop_back()
        found.push_back(AlphaAndNode(links[index].alpha, index))
        if links[index].left != NO_LINK:
            waiting.push_back(links[index].left)
        if links[index].right != NO_LINK:
            waiting.push_back(links[index].right)
    return 0


def order_cuts(Tree tree not None, const double[::1] costs not None):
    """Return the sequence of cuts that leads to a single leaf.

    Returns
    -------
    cut_order : ndarray of shape (node_count,)
        The number of cuts after which each node is a leaf or gone; 0 at a leaf.
    effective_alphas : ndarray of shape (n_cuts,)
        The highest alpha up to each cut; 0 if it is within the tolerance of 0.
    alpha_thresholds : ndarray of shape (n_cuts,)
        The least ``ccp_alpha`` that reaches that alpha, within the tolerance.
    """
    if <size_t>costs.shape[0] != tree.nodes.size():
        raise ValueError("There must be one cost for each node.")
    # In each pair, `first` is the alpha and `second` the node.
    cdef vector[AlphaAndNode] links
    with nogil:
        find_links(tree, &costs[0], links)
        sort(links.begin(), links.end())
    cdef Py_ssize_t[::1] cut_order = np.zeros(tree.nodes.size(), np.intp)
    cdef double[::1] effective_alphas = np.empty(links.size())
    cdef double[::1] alpha_thresholds = np.empty(links.size())
    # The links that tie with the weakest, as (-node, alpha). The queue has its largest
    # entry on top, so negating the node puts the earliest node there.
    cdef priority_queue[pair[int32_t, double]] tied
    cdef size_t cut, weakest = 0, n_queued = 0
    cdef double highest = 0.0, tolerance = tree.tolerance
    cdef const Node* node
    cdef int32_t index, child
    with nogil:
        for cut in range(links.size()):
            # Skip the links that are cut already. Cuts are numbered from 1.
            while cut_order[links[weakest].second]:
                weakest += 1
            while n_queued < links.size() and at_least(
                links[weakest].first, links[n_queued].first, tolerance
            ):
                tied.push(pair[int32_t, double](
                    -links[n_queued].second, links[n_queued].first
                ))
                n_queued += 1
            cut_order[-tied.top().first] = cut + 1
            if tied.top().second > max(highest, tolerance):
                highest = tied.top().second
            tied.pop()
            effective_alphas[cut] = highest
            alpha_thresholds[cut] = least_to_reach(highest, tolerance)
        # An absorbed test goes when its parent does.
        for index in range(<int32_t>tree.nodes.size()):
            node = &tree.nodes[index]
            for child in range(node.first_child, node.first_child + node.n_children):
                if tree.nodes[child].kind != LEAF and not cut_order[child]:
                    cut_order[child] = cut_order[index]
    return cut_order.base, effective_alphas.base, alpha_thresholds.base


def sum_over_leaves(
    Tree tree not None,
    const Py_ssize_t[::1] cut_order not None,
    const double[::1] amounts not None,
):
    """Return the leaves' total amount after no cut, one cut and so on to the last.

    ``cut_order`` is from ``order_cuts``. ``amounts`` has what each node adds to the
    total while it is a leaf, such as its errors.
    """
    if not tree.node_count == cut_order.shape[0] == amounts.shape[0]:
        raise ValueError("There must be one cut and one amount for each node.")
    # The root is cut last, so `cut_order[0]` is the number of cuts. A cut replaces the
    # children's amounts by the node's own. Entry 0 sums the original leaves.
    cdef double[::1] changes = np.zeros(cut_order[0] + 1)
    cdef const Node* node
    cdef int32_t index, child
    cdef double change
    for index in range(<int32_t>tree.nodes.size()):
        if not 0 <= cut_order[index] <= cut_order[0]:
            raise ValueError("No node can outlast the root.")
        node, change = &tree.nodes[index], amounts[index]
        for child in range(node.first_child, node.first_child + node.n_children):
            change -= amounts[child]
        changes[cut_order[index]] += change
    return changes.base.cumsum()
