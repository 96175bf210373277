"""C4.5's own pruning: from the leaves up, each subtree is kept, cut, or replaced by its
largest branch (subtree raising), whichever has the fewest estimated errors.

The training cases go down the tree depth first, with a stack of open tests in place of
recursion. A node's cases are a range of `rows`, as drawn in case_ranges.pxd. Their
current weights are in `weights`, by row. A case whose value is unknown at a test is
*shared*: each branch gets a fraction of its weight.

The *epoch* is a counter that rises whenever a test shares cases. Comparing a row's
epoch with a node's tells whether the row was shared at or below that node.

A smaller branch may be delegated to an idle thread, which prunes a copy of its subtree
and cases.
"""

cimport cython
from libc.float cimport DBL_MIN
from libc.math cimport INFINITY, log
from libc.stdint cimport int32_t, int64_t
from libcpp.algorithm cimport copy
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.buffer cimport Buffer
from sklearn_c45._kernels.basics.tolerances cimport at_least, larger, smaller
from sklearn_c45._kernels.basics.worker_pool cimport WorkerPool, has_idle_worker
from sklearn_c45._kernels.data.weighted_dataset cimport WeightedDataset, weight_of
from sklearn_c45._kernels.growing.cases cimport is_whole
from sklearn_c45._kernels.model.tree cimport (
    LEAF, ClassWeight, Node, Tree, errors_of, heaviest_class, make_leaf, match_nodes,
)
from sklearn_c45._kernels.pruning.case_ranges cimport (
    NO_BRANCH_LEFT, CaseRange, OpenTest, copy_to_free_space, count_others,
    place_largest, pop_branch, range_of_branch,
)
from sklearn_c45._kernels.pruning.class_sums cimport (
    ClassSums, add_node, add_weight, init_sums, move_to_node,
)
from sklearn_c45._kernels.pruning.estimates cimport Confidence, estimated_errors
from sklearn_c45._kernels.pruning.raising cimport RaisingEstimator
from sklearn_c45._kernels.pruning.rerouting cimport (
    CASES_CHANGED, NodePruneState, ReroutedCase, Rerouter, find_presorted_bounds,
    finish_tree, sort_by_branch,
)

# C4.5 prefers the simpler tree unless its estimate is higher by more than this.
cdef double SIMPLICITY_MARGIN = 0.1
# From this confidence factor up, even a fraction of a case never lowers an estimate.
cdef double MIN_MONOTONE_CONFIDENCE = 0.05
# Relative and absolute room for rounding, before an estimate is given up as too high.
cdef double LIMIT_SLACK = 1e-5

# Raising is mostly ruled out by a small part of the cases, so they are sent in blocks.
# Pruning is then 1.1 times as fast on 100,000 rows, and 1.4 times on 500,000.
RAISING_BLOCK_SIZE = 4096

cdef enum:
    # A branch is not raised if more tests than this, on one path through it, share
    # cases. Raising sends those cases down again, so a long chain takes cubic time.
    MAX_SHARING_TESTS = 64
    WORK_PER_CASE = 16  # in the units of WorkerPool.least_work
    # A delegated branch has at least one in this many of all cases, as its pruner may
    # need arrays with an entry for every row.
    MAX_DELEGATED_RATIO = 256

cdef struct UnknownCase:
    double weight  # at the test, before it is shared
    int32_t row


@cython.final
cdef class Pruner:
    """Prunes its own copy of the subtree at `root`, on one thread."""

    cdef WorkerPool workers
    cdef list delegated  # a stack of (node, pruner, future)
    cdef CaseRange root
    cdef Rerouter rerouter
    cdef Tree tree
    cdef RaisingEstimator raising  # None without subtree raising
    cdef Confidence confidence
    cdef const int32_t* labels
    cdef int32_t block_size
    cdef bint unweighted  # every case has weight 1 at the root
    cdef bint all_known  # in every column that the tree tests
    cdef bint estimates_only_rise  # more cases never lower a leaf's estimate
    cdef Buffer[int32_t] rows
    cdef double* weights  # one array for all threads if all_known, as none then changes
    cdef Buffer[double] own_weights
    cdef vector[int64_t] last_shared  # by row: the epoch in which it was last shared
    cdef int64_t epoch
    cdef vector[OpenTest] open_tests  # from the root down
    cdef vector[int32_t] bounds  # of the open tests' branches
    cdef vector[UnknownCase] unknowns  # of the open tests
    cdef ClassSums sums

    def __cinit__(
        self, Tree tree, int32_t root, WeightedDataset data, Confidence confidence,
        bint raising, WorkerPool workers,
    ):
        """Copy the subtree. `load_cases` or `delegate` must then supply its cases."""
        self.workers, self.delegated = workers, []
        self.block_size = RAISING_BLOCK_SIZE
        self.rerouter = Rerouter(tree, root, data)
        self.tree, self.confidence = self.rerouter.tree, confidence
        self.labels = &data.dataset.labels[0]
        if raising:
            self.raising = RaisingEstimator(self.rerouter, confidence)
        init_sums(&self.sums, tree.n_values)

    cdef int allocate_weights(self) except -1 nogil:
        """Point `weights` at an array of this pruner's own, with room for every row."""
        self.own_weights.ensure_size(self.rerouter.data.dataset.n_rows)
        self.weights = self.own_weights.data()
        return 0

    cdef int load_cases(
        self, WeightedDataset data, const int32_t* order
    ) except -1 nogil:
        """Start with all the cases at the root, in the order that growing left them.

        `order` has the row of each case.
        """
        cdef int32_t row, count = data.n_cases
        cdef bint whole = True
        cdef Node node
        self.allocate_weights()
        self.rows.ensure_size(count)
        copy(<int32_t*>order, <int32_t*>order + count, self.rows.data())
        for row in range(data.dataset.n_rows):
            self.weights[row] = weight_of(data, row)
            whole &= is_whole(self.weights[row])
        # Positive whole weights add up to their number only if each is 1.
        self.unweighted = whole and data.weight == count
        self.all_known = True
        for node in self.tree.nodes:
            if node.kind != LEAF and data.dataset.features[node.feature].has_unknown:
                self.all_known = False
        # Only a fraction of a case can lower an estimate, and only at a low confidence.
        self.estimates_only_rise = (whole and self.all_known) or (
            self.confidence.log_factor >= log(MIN_MONOTONE_CONFIDENCE)
        )
        # The range starts at 0 and the free space just after it. It is not fractional,
        # and it is presorted.
        self.root = CaseRange(0, count, count, False, True)
        return 0

    def run(self):
        """Prune the whole subtree."""
        with nogil:
            # Node 0 is the root of this pruner's copy of the subtree.
            self.enter(0, self.root)
            while not self.open_tests.empty():
                self.step(&self.open_tests.back())

    cdef int delegate(self, int32_t index, const CaseRange* cases) except -1 with gil:
        """Have another thread prune a copy of the subtree at a node."""
        cdef Pruner other = Pruner(
            self.tree, index, self.rerouter.data, self.confidence,
            self.raising is not None, self.workers,
        )
        other.unweighted, other.all_known = self.unweighted, self.all_known
        other.estimates_only_rise = self.estimates_only_rise
        # For each node of the copy, its position in this pruner's tree.
        cdef vector[int32_t] sources
        cdef size_t node
        match_nodes(other.tree, self.tree, index, sources)
        for node in range(sources.size()):
            other.rerouter.states[node].n_ordered = (
                self.rerouter.states[sources[node]].n_ordered
            )
        # The copied rows start at 0, and the free space just after them.
        other.root = CaseRange(
            0, cases.count, cases.count, cases.fractional, cases.presorted
        )
        other.rows.ensure_size(cases.count)
        cdef int32_t* rows = &self.rows[cases.start]
        copy(rows, rows + cases.count, other.rows.data())
        cdef int32_t row
        other.weights = self.weights
        if not self.all_known:
            other.allocate_weights()
            for row in rows[:cases.count]:
                other.weights[row] = self.weights[row]
        self.delegated.append((index, other, self.workers.start(other.run)))
        return 0

    cdef int collect_delegated(self) except -1 with gil:
        """Wait for the latest delegated branch, and graft it on with its states."""
        cdef Pruner other
        cdef int32_t index, position
        index, other, future = self.delegated.pop()
        self.workers.wait_for(future)
        self.tree.graft(index, other.tree)
        cdef NodePruneState state
        for position in range(<int32_t>other.tree.nodes.size()):
            state = other.rerouter.states[position]
            # The other pruner's epochs and saved leaves mean nothing here. An id of 0
            # stands for a leaf that was never saved.
            state.first_epoch, state.saved_id = self.epoch, 0
            # As in `graft`, the root replaces the node and the rest are appended.
            if position:
                self.rerouter.states.push_back(state)
            else:
                state.known_weight = self.rerouter.states[index].known_weight
                self.rerouter.states[index] = state
        if other.epoch:  # All that the other thread shared counts as one epoch here.
            self.epoch += 1
            self.last_shared.resize(self.own_weights.size())
            for position in range(other.root.count):
                if other.last_shared[other.rows[position]]:
                    self.last_shared[other.rows[position]] = self.epoch
        return 0

    cdef int enter(self, int32_t index, CaseRange cases) except -1 nogil:
        """Start to prune a node with these cases. A leaf is finished at once."""
        cdef NodePruneState* state = &self.rerouter.states[index]
        # After raising, a node is entered again. Raising only adds cases, so if their
        # number is the same and none is a fraction, the earlier result stands.
        if state.count == cases.count and not (cases.fractional or state.fractional):
            return 0
        # A count of 0 means that the node is entered for the first time.
        if not state.count:
            state.first_epoch = self.epoch
        state.count, state.fractional = cases.count, cases.fractional
        cdef Node* node = &self.tree.nodes[index]
        if node.kind != LEAF:
            return self.open_test(index, cases)
        cdef int32_t* rows = &self.rows[cases.start]
        cdef int32_t row
        if cases.presorted:  # These are the cases that the leaf was grown with.
            add_node(&self.sums, self.tree, node)
        else:
            for row in rows[:cases.count]:
                add_weight(&self.sums, self.labels[row], self.weights[row])
        state.estimate = self.estimate_as_leaf(node)
        return 0

    cdef int open_test(self, int32_t index, CaseRange cases) except -1 nogil:
        """Sort a test's cases by branch, and push the test on the stack."""
        cdef int32_t* rows = &self.rows[cases.start]
        if cases.presorted:
            cases.presorted = find_presorted_bounds(self.rerouter, index)
        if not cases.presorted:
            sort_by_branch(self.rerouter, index, rows, cases.count)
        cdef const Node* node = &self.tree.nodes[index]
        cdef int32_t* bounds = self.rerouter.bounds.data()
        cdef int32_t position, row, n_known = bounds[node.n_children]
        cdef OpenTest test
        test.cases, test.node, test.known_weight = cases, index, 0.0
        test.n_branches, test.n_unknown = node.n_children, cases.count - n_known
        test.next_branch = test.n_delegated = 0
        test.first_bound = self.bounds.size()
        test.first_unknown = self.unknowns.size()
        self.bounds.insert(self.bounds.end(), bounds, bounds + node.n_children + 1)
        self.weigh_branches(&test, node, bounds)
        if test.n_unknown:
            self.epoch += 1
            self.last_shared.resize(self.own_weights.size())
        for position in range(n_known, cases.count):
            row = rows[position]
            self.unknowns.push_back(UnknownCase(self.weights[row], row))
            self.last_shared[row] = self.epoch
        self.open_tests.push_back(test)
        return 0

    cdef void weigh_branches(
        self, OpenTest* test, const Node* node, const int32_t* bounds
    ) noexcept nogil:
        """Find each branch's known weight, and set `test.largest`.

        A known weight counts only the cases whose value at the test is known. If
        several branches tie for the largest, the last is taken.
        """
        cdef NodePruneState* children = &self.rerouter.states[node.first_child]
        cdef const int32_t* rows = &self.rows[test.cases.start]
        cdef int32_t branch, position
        cdef double weight, most = 0.0
        for branch in range(node.n_children):
            weight = bounds[branch + 1] - bounds[branch]
            if test.cases.presorted:
                weight = self.tree.nodes[node.first_child + branch].weight
            elif test.cases.fractional or not self.unweighted:
                weight = 0.0
                for position in range(bounds[branch], bounds[branch + 1]):
                    weight += self.weights[rows[position]]
            children[branch].known_weight = weight
            test.known_weight += weight
            most = larger(most, weight)
        for branch in range(node.n_children):
            weight = children[branch].known_weight
            if weight > 0 and at_least(weight, most, self.tree.tolerance):
                test.largest = branch

    cdef int step(self, OpenTest* test) except -1 nogil:
        """Start on a test's next branch, or finish the test if none is left."""
        cdef int32_t branch = pop_branch(test, &self.bounds[test.first_bound])
        if branch != NO_BRANCH_LEFT:
            return self.start_branch(test, branch)
        for _ in range(test.n_delegated):
            self.collect_delegated()
        return self.finish_test(test[0])

    cdef int start_branch(self, OpenTest* test, int32_t branch) except -1 nogil:
        """Gather and weigh a branch's cases, then enter it or delegate it."""
        cdef int32_t child = self.tree.nodes[test.node].first_child + branch
        cdef const NodePruneState* state = &self.rerouter.states[child]
        cdef const int32_t* bounds = &self.bounds[test.first_bound]
        cdef CaseRange cases = range_of_branch(test, bounds, branch)
        cdef bint may_delegate = False
        if branch == test.largest:
            place_largest(self.rows.data(), test, &cases)
        else:
            # A branch that might be delegated is copied even if it is not, so that the
            # order of the rows, and hence of additions, does not depend on the threads.
            may_delegate = self.is_worth_a_thread(cases.count)
            if may_delegate or test.n_unknown:
                copy_to_free_space(&self.rows, test, &cases)
        self.share_unknowns(test, state.known_weight / test.known_weight)
        if (
            may_delegate
            and not state.count  # Only a subtree that was never pruned can be copied.
            and has_idle_worker(self.workers, WORK_PER_CASE * <int64_t>cases.count)
        ):
            test.n_delegated += 1
            return self.delegate(child, &cases)
        return self.enter(child, cases)

    cdef inline bint is_worth_a_thread(self, int32_t n_cases) noexcept nogil:
        """Tell whether a branch has enough cases to be delegated."""
        return (
            WORK_PER_CASE * <int64_t>n_cases >= self.workers.least_work
            and n_cases >= self.rerouter.data.n_cases // MAX_DELEGATED_RATIO
        )

    cdef void share_unknowns(self, const OpenTest* test, double share) noexcept nogil:
        """Give a test's unknown cases this share of the weight they had at it.

        A share of 1 restores their weight. The test must be the deepest open one, so
        that its cases are the last in `unknowns`.
        """
        cdef size_t index
        for index in range(test.first_unknown, self.unknowns.size()):
            # A weight that underflowed to 0 would count as no case at all.
            self.weights[self.unknowns[index].row] = larger(
                self.unknowns[index].weight * share, DBL_MIN
            )

    cdef int finish_test(self, OpenTest test) except -1 nogil:
        """Keep, cut or replace a subtree whose branches are pruned, and pop it."""
        cdef Node* node = &self.tree.nodes[test.node]
        cdef int32_t child, largest = node.first_child + test.largest
        cdef double as_subtree = 0.0, as_raised = INFINITY
        cdef double tolerance = self.tree.tolerance
        cdef int32_t n_sharing_tests = 0
        for child in range(node.first_child, node.first_child + node.n_children):
            as_subtree += self.rerouter.states[child].estimate
            n_sharing_tests = max(
                n_sharing_tests, self.rerouter.states[child].n_sharing_tests
            )
            add_node(&self.sums, self.tree, &self.tree.nodes[child])
        cdef double as_leaf = self.estimate_as_leaf(node)
        n_sharing_tests += test.n_unknown > 0
        if (
            self.raising is not None
            and self.tree.nodes[largest].kind != LEAF  # or raising would be cutting
            and self.rerouter.states[largest].n_sharing_tests <= MAX_SHARING_TESTS
        ):
            as_raised = self.try_raising(&test, largest, as_subtree + SIMPLICITY_MARGIN)
        else:
            self.share_unknowns(&test, 1.0)
        self.unknowns.resize(test.first_unknown)
        self.bounds.resize(test.first_bound)
        self.open_tests.pop_back()

        node = &self.tree.nodes[test.node]
        cdef NodePruneState* state = &self.rerouter.states[test.node]
        state.estimate, state.n_sharing_tests = as_subtree, n_sharing_tests
        if at_least(
            smaller(as_raised, as_subtree) + SIMPLICITY_MARGIN, as_leaf, tolerance
        ):
            make_leaf(node)
            state.estimate, state.n_sharing_tests = as_leaf, 0
        elif as_raised < INFINITY and at_least(
            as_subtree + SIMPLICITY_MARGIN, as_raised, tolerance
        ):
            # Raise the branch: its top node overwrites this test.
            node[0] = self.tree.nodes[largest]
            # The raised branch is pruned again, now with all of the node's cases.
            state.count, test.cases.presorted = CASES_CHANGED, False
            self.enter(test.node, test.cases)
        return 0

    cdef double try_raising(
        self, const OpenTest* test, int32_t largest, double to_beat
    ) except? -1 nogil:
        """Return the estimated errors of the largest branch with all the test's cases.

        Infinity may stand for any estimate above `to_beat`. The unknown cases get their
        full weight back.

        `largest` is the node at the top of that branch.
        """
        cdef double limit = INFINITY
        # It is safe to stop early only if further cases cannot lower the estimate.
        # Going on is always right, and is done too if a test above has shared cases.
        if self.estimates_only_rise and not test.cases.fractional:
            limit = to_beat * (1 + LIMIT_SLACK) + LIMIT_SLACK
        self.raising.begin(largest)
        if self.all_known:
            return self.reroute_in_blocks(test, limit)
        return self.reroute_at_once(test, limit)

    cdef double reroute_in_blocks(
        self, const OpenTest* test, double limit
    ) except? -1 nogil:
        """Send the other branches' cases down the largest, until the limit is passed.

        No case may have an unknown value.

        Return the estimated errors, or infinity if they pass `limit`.
        """
        cdef int32_t count, n_sent = 0, n_others = count_others(test)
        cdef double estimate = self.raising.estimate
        self.raising.cases.ensure_size(min(self.block_size, n_others))
        while n_sent < n_others and estimate != INFINITY:
            count = min(self.block_size, n_others - n_sent)
            self.list_other_cases(test, n_sent, count)
            n_sent += count
            estimate = self.raising.send(count, n_sent < n_others, limit)
        return estimate

    cdef double reroute_at_once(
        self, const OpenTest* test, double limit
    ) except? -1 nogil:
        """Send down the largest branch every case whose weight there would change.

        These are the other branches' cases, and those of its own that were shared.

        Return the estimated errors. Infinity may stand for any estimate above `limit`.
        """
        cdef int32_t index, n_shared = 0, n_others = count_others(test)
        self.raising.cases.ensure_size(test.cases.count)
        self.list_other_cases(test, 0, n_others)
        cdef ReroutedCase* shared = self.raising.cases.data() + n_others
        if self.epoch > self.rerouter.states[test.node].first_epoch:
            n_shared = self.list_shared_cases(test, shared)
        self.share_unknowns(test, 1.0)
        for index in range(n_shared):
            shared[index].new_weight = self.weights[shared[index].row]
        if n_shared:  # A leaf may lose weight, so the estimate may fall again.
            limit = INFINITY
        # False says that no more blocks follow.
        return self.raising.send(n_others + n_shared, False, limit)

    cdef void list_other_cases(
        self, const OpenTest* test, int32_t first, int32_t count
    ) noexcept nogil:
        """Fill `raising.cases` with some of the cases outside the largest branch.

        Those cases are numbered from 0, skipping the largest branch's range. `count` of
        them are listed, from number `first` on.
        """
        cdef const int32_t* rows = &self.rows[test.cases.start]
        cdef ReroutedCase* cases = self.raising.cases.data()
        cdef int32_t index, position, row, largest_start = test.largest_start
        cdef int32_t n_largest = test.largest_stop - largest_start
        for index in range(count):
            position = first + index
            row = rows[position if position < largest_start else position + n_largest]
            # Its old weight in the branch is 0. Its new one is 1, unless set below.
            cases[index] = ReroutedCase(0.0, 1.0, row, self.labels[row])
        if not (self.unweighted and self.all_known):
            for index in range(count):
                cases[index].new_weight = self.weights[cases[index].row]

    cdef int32_t list_shared_cases(
        self, const OpenTest* test, ReroutedCase* cases
    ) noexcept nogil:
        """List the largest branch's cases that were shared at or below the test.

        Return their number. Each has its weight in that branch as its old weight.
        """
        cdef const int32_t* rows = &self.rows[test.cases.start]
        cdef int64_t first_epoch = self.rerouter.states[test.node].first_epoch
        cdef int32_t position, row, count = 0
        for position in range(test.largest_start, test.largest_stop):
            row = rows[position]
            # Each case is written, but is counted only if it was shared. The caller
            # fills in the new weight, which is 0 for now.
            cases[count] = ReroutedCase(self.weights[row], 0.0, row, self.labels[row])
            count += self.last_shared[row] > first_epoch
        return count

    cdef double estimate_as_leaf(self, Node* node) except? -1 nogil:
        """Move `sums` to a node, label it, and return its estimated errors as a leaf.

        On a tie Release 8 keeps the node's label, and J48 takes the earliest class.
        """
        move_to_node(&self.sums, self.tree, node)
        cdef ClassWeight* classes = &self.tree.class_weights[node.first_class_weight]
        # `of_label` is the weight of the node's present label. It stays at -1, and so
        # cannot tie, if no case has that label.
        cdef double tolerance = self.tree.tolerance, most = 0.0, of_label = -1.0
        cdef int32_t index
        for index in range(node.n_class_weights):
            most = larger(most, classes[index].weight)
            if classes[index].label == node.label:
                of_label = classes[index].weight
        if self.confidence.j48 or not at_least(of_label, most, tolerance):
            node.label = heaviest_class(classes, node.n_class_weights, tolerance)
        cdef double errors = errors_of(self.tree, node)
        return estimated_errors(&self.confidence, node.weight, errors)


def prune_by_estimates(
    Tree tree not None, WeightedDataset data not None, row_order,
    Confidence confidence, bint raising, Py_ssize_t n_threads=1,
):
    """Return the pruned tree.

    ``row_order`` is what ``grow`` returned for these data: the grown tree, the rows in
    order of leaf, and each node's number of rows. ``tree`` is that tree or a cut of it.

    ``raising`` allows subtree raising.
    """
    cdef Tree grown = row_order[0]
    cdef const int32_t[::1] rows = row_order[1], n_ordered = row_order[2]
    if rows.shape[0] != data.n_cases:
        raise ValueError("The order is not that of these data.")
    tree.check_table(data.dataset.table)
    cdef WorkerPool workers = WorkerPool(n_threads)
    # Node 0 is the root, so this pruner has the whole tree.
    cdef Pruner pruner = Pruner(tree, 0, data, confidence, raising, workers)
    cdef vector[int32_t] sources
    cdef size_t index
    match_nodes(pruner.tree, grown, 0, sources)
    for index in range(sources.size()):
        pruner.rerouter.states[index].n_ordered = n_ordered[sources[index]]
    pruner.load_cases(data, &rows[0])
    workers.run(pruner.run)
    finish_tree(pruner.rerouter, confidence.j48)
    # Drop the nodes that pruning left unreachable. NULL asks for no further cuts.
    return pruner.tree.ordered(NULL)
