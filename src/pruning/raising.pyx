"""Estimates the errors of a subtree if it were raised, and so got its parent's cases.

The tree's weights stay as they are. The subtree's own cases are already counted in its
nodes, so only those whose weight would change are *rerouted* down it: the cases of the
other branches, and those that meet an unknown value, whose shares shift. Each carries
its old weight and its new one, and a leaf gets the difference.

The cases may come in several blocks. Between blocks, the leaves reached are saved.
"""

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memmove

from sklearn_c45._kernels.basics.tolerances cimport larger
from sklearn_c45._kernels.model.tree cimport LEAF, Node
from sklearn_c45._kernels.pruning.class_sums cimport (
    add_node, add_weight, init_sums, pop_weight,
)
from sklearn_c45._kernels.pruning.estimates cimport estimated_errors
from sklearn_c45._kernels.pruning.rerouting cimport NodePruneState, sort_by_branch


cdef int merge_ranges(RaisingEstimator self, PendingBatch* batch) except -1 nogil:
    """Join a batch's unknown cases, scaled by its shares, to its known ones.

    The known range then holds them all. The last sibling is joined in place, just
    before the unknown cases. The others use free space, because later siblings still
    need those cases unscaled.
    """
    cdef size_t start = batch.unknown_start - batch.n_known
    cdef int32_t index, count = batch.n_known + batch.n_unknown
    if not batch.is_last:
        start = batch.free
        batch.free += count
        if self.cases.size() < batch.free:
            self.cases.resize(2 * batch.free)
    cdef ReroutedCase* cases = self.cases.data()
    cdef ReroutedCase case
    if start != batch.known_start:
        memmove(
            cases + start, cases + batch.known_start,
            batch.n_known * sizeof(ReroutedCase),
        )
    for index in range(batch.n_unknown):
        case = cases[batch.unknown_start + index]
        case.old_weight *= batch.old_share
        case.new_weight *= batch.new_share
        cases[start + batch.n_known + index] = case
    batch.known_start, batch.n_known = start, count
    return 0


cdef int update_leaf(
    RaisingEstimator self, const PendingBatch* batch, bint more_follow
) except -1 nogil:
    """Add a batch to a leaf's class weights, and update the subtree's estimate.

    If `more_follow`, the leaf's new class weights are saved for the next block. The
    tree itself is not changed.
    """
    cdef const ReroutedCase* cases = &self.cases[batch.known_start]
    cdef NodePruneState* state = &self.rerouter.states[batch.node]
    cdef ClassSums* sums = &self.sums
    cdef SavedLeaf* saved = NULL
    cdef double weight, total = 0.0, most = 0.0
    cdef int32_t index
    cdef ClassWeight entry
    if state.saved_id >= self.first_saved_id:  # An earlier block reached this leaf.
        saved = &self.saved_leaves[state.saved_id - self.first_saved_id]
        for entry in saved.class_weights:
            add_weight(sums, entry.label, entry.weight)
        self.estimate -= saved.estimate
    else:
        add_node(sums, self.rerouter.tree, &self.rerouter.tree.nodes[batch.node])
        self.estimate -= state.estimate
        if more_follow:
            saved = save_leaf(self, state)
    for index in range(batch.n_known):
        weight = cases[index].new_weight - cases[index].old_weight
        add_weight(sums, cases[index].label, weight)
    if more_follow:
        saved.class_weights.resize(sums.n_present)
    for index in range(sums.n_present):
        # Rounding can leave a weight just below 0.
        weight = larger(pop_weight(sums, sums.labels[index]), 0.0)
        total += weight
        most = larger(most, weight)
        if more_follow:
            saved.class_weights[index] = ClassWeight(weight, sums.labels[index])
    sums.n_present = 0
    cdef double estimate = estimated_errors(&self.confidence, total, total - most)
    self.estimate += estimate
    if more_follow:
        saved.estimate = estimate
    return 0


cdef SavedLeaf* save_leaf(
    RaisingEstimator self, NodePruneState* state
) except NULL nogil:
    """Return a place in which to save a leaf until the next block."""
    cdef size_t position = self.next_saved_id - self.first_saved_id
    if position == self.saved_leaves.size():
        self.saved_leaves.resize(position + 1)
    state.saved_id = self.next_saved_id
    self.next_saved_id += 1
    return &self.saved_leaves[position]


cdef int split_batch(RaisingEstimator self, const PendingBatch* batch) except -1 nogil:
    """Divide a batch at its test, and push a batch for each child that gets cases.

    Unknown cases are shared in proportion to the branches' known weights, which the
    rerouted cases change. Hence each child has an old share and a new one.
    """
    cdef ReroutedCase* cases = &self.cases[batch.known_start]
    sort_by_branch(self.rerouter, batch.node, cases, batch.n_known)
    cdef const Node* node = &self.rerouter.tree.nodes[batch.node]
    cdef const int32_t* bounds = self.rerouter.bounds.data()
    cdef int32_t branch, index, n_known = bounds[node.n_children]
    cdef size_t position, first = self.pending.size(), longest = first
    cdef double old_known = 0.0, new_known = 0.0
    cdef PendingBatch child
    child.n_unknown = batch.n_known - n_known
    child.unknown_start = batch.known_start + n_known
    child.free, child.is_last = batch.free, False
    for branch in range(node.n_children):
        child.node = node.first_child + branch
        child.known_start = batch.known_start + bounds[branch]
        child.n_known = bounds[branch + 1] - bounds[branch]
        if child.n_unknown:
            # These are weights for now. They are divided by their totals below.
            child.old_share = self.rerouter.states[child.node].known_weight
            child.new_share = child.old_share
            for index in range(bounds[branch], bounds[branch + 1]):
                child.new_share += cases[index].new_weight - cases[index].old_weight
            child.new_share = larger(child.new_share, 0.0)
            old_known += child.old_share
            new_known += child.new_share
        if child.n_known or (child.n_unknown and child.old_share > 0):
            self.pending.push_back(child)
            if child.n_known > self.pending[longest].n_known:
                longest = self.pending.size() - 1
    if child.n_unknown:
        for position in range(first, self.pending.size()):
            self.pending[position].old_share /= old_known
            self.pending[position].new_share /= new_known
        # The batch that is popped last needs no copy in `merge_ranges`, so put the
        # longest lowest on the stack.
        child = self.pending[longest]
        child.is_last = True
        self.pending[longest] = self.pending[first]
        self.pending[first] = child
    return 0


@cython.final
cdef class RaisingEstimator:
    """Call `begin` for a subtree, and then fill `cases` and `send` each block."""

    def __cinit__(self, Rerouter rerouter not None, Confidence confidence):
        self.rerouter, self.confidence = rerouter, confidence
        init_sums(&self.sums, rerouter.tree.n_values)
        self.next_saved_id = 1  # 0 stands for a leaf that was never saved

    cdef void begin(self, int32_t node) noexcept nogil:
        """Start a new estimate, of the subtree at this node."""
        self.node, self.estimate = node, self.rerouter.states[node].estimate
        self.first_saved_id = self.next_saved_id

    cdef double send(
        self, int32_t n_cases, bint more_follow, double limit
    ) except? -1 nogil:
        """Send the first `n_cases` of `cases` down the subtree; return its estimate.

        Return infinity as soon as the estimate passes `limit`, which must be infinite
        if any leaf's estimate can fall. If any value may be unknown at a test, all the
        cases must come in one block.

        `more_follow` tells whether another block will be sent for this estimate.
        """
        # Start with one batch at the subtree's root. It has `n_cases` known cases from
        # position 0, with free space after them, and is the last of its siblings. It
        # has no unknown cases, so their start and shares are unused.
        self.pending.assign(
            1, PendingBatch(self.node, n_cases, 0, True, 0, 0, n_cases, 0, 0)
        )
        cdef PendingBatch batch
        while not self.pending.empty():
            batch = self.pending.back()
            self.pending.pop_back()
            if batch.n_unknown:
                merge_ranges(self, &batch)
            if self.rerouter.tree.nodes[batch.node].kind != LEAF:
                split_batch(self, &batch)
                continue
            update_leaf(self, &batch, more_follow)
            if self.estimate > limit:
                return INFINITY
        return self.estimate
