"""C4.5's own pruning: from the leaves up, each subtree is kept, cut, or replaced by its
largest branch, whichever has the fewest estimated errors.

A node's cases are a range of `rows`, and their weights are in `weights` by row. After a
test has sorted the range, each branch is pruned in turn, the largest last:

    | branch 0 | branch 1 | ... | unknown |    then    | others | largest | unknown |

With unknown cases, a smaller branch works on a copy beyond the ranges in use. Without
them nothing moves, and the ranges are already sorted as growing left them.

An idle thread may take a smaller branch away, with copies of its subtree and cases.
"""

cimport cython
from libc.float cimport DBL_MIN
from libc.math cimport INFINITY, log
from libc.stdint cimport int32_t, int64_t
from libcpp.algorithm cimport copy, sort, swap_ranges
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.buffer cimport Buffer
from sklearn_c45._kernels.growing.cases cimport is_whole
from sklearn_c45._kernels.basics.tolerances cimport at_least, larger, smaller
from sklearn_c45._kernels.basics.worker_pool cimport WorkerPool, has_idle_worker
from sklearn_c45._kernels.pruning.estimates cimport Confidence, estimated_errors
from sklearn_c45._kernels.pruning.raising cimport Trial
from sklearn_c45._kernels.pruning.rerouting cimport (
    Account, Mover, Rerouter, bound_placed, finish_tree, sort_by_branch,
)
from sklearn_c45._kernels.data.weighted_dataset cimport WeightedDataset, weight_of
from sklearn_c45._kernels.pruning.class_sums cimport Tallier, add, add_node, prepare, take
from sklearn_c45._kernels.model.tree cimport (
    LEAF, Node, ClassWeight, Tree, errors_of, heaviest_class, make_leaf, match_nodes,
)

cdef double PREFERENCE = 0.1  # the errors that a simpler tree is forgiven
MOVERS_IN_A_BLOCK = 4096

cdef enum:
    # A branch is not raised if more tests than this, on one path through it, share out
    # cases. A trial sends those cases down again, so a long chain takes cubic time.
    MAX_SPREADING_TESTS = 64

cdef struct Range:
    size_t start
    int32_t count
    size_t free  # from here on, `rows` is not in use
    bint fractional
    bint placed  # the rows are in the order that growing gave them

# A test whose branches are being pruned.
cdef struct Frame:
    Range cases
    int32_t node
    int32_t next_branch, largest
    int32_t largest_start, largest_stop  # its cases, once it is entered
    size_t first_bound, first_unknown
    double known
    int32_t n_away  # the branches that other threads have taken

cdef struct Unknown:
    double weight  # at the test, before it is shared out
    int32_t row


@cython.final
cdef class Pruner:
    cdef WorkerPool workers
    cdef list away  # the branches that other threads have: node, pruner and future
    cdef Range root
    cdef Rerouter rerouter
    cdef Tree tree
    cdef Trial trial  # None without subtree raising
    cdef Confidence confidence
    cdef const int32_t* labels
    cdef int32_t block
    cdef bint unweighted
    cdef bint all_known  # in every column that the tree tests
    cdef bint charges_rise  # more cases never lower a leaf's estimate
    cdef Buffer[int32_t] rows
    cdef double* weights  # shared among threads if all are known, as none then changes
    cdef Buffer[double] own_weights
    cdef vector[int64_t] met_unknown  # by row: the clock when it last was shared out
    cdef int64_t clock
    cdef vector[Frame] frames
    cdef vector[int32_t] bounds
    cdef vector[Unknown] unknowns
    cdef Tallier tallier

    def __cinit__(
        self, Tree tree, int32_t root, WeightedDataset data, Confidence confidence,
        bint raising, WorkerPool workers,
    ):
        self.workers, self.away, self.block = workers, [], MOVERS_IN_A_BLOCK
        self.rerouter = Rerouter(tree, root, data)
        self.tree, self.confidence = self.rerouter.tree, confidence
        self.labels = &data.dataset.labels[0]
        if raising:
            self.trial = Trial(self.rerouter, confidence)
        prepare(&self.tallier, tree.n_values)

    cdef int provide_weights(self) except -1 nogil:
        self.own_weights.ensure_size(self.rerouter.data.dataset.n_rows)
        self.weights = self.own_weights.data()
        return 0

    cdef int take_sample(self, WeightedDataset data, const int32_t* order) except -1 nogil:
        cdef int32_t row, count = data.n_cases
        cdef bint whole = True
        cdef Node node
        self.provide_weights()
        self.rows.ensure_size(count)
        copy(<int32_t*>order, <int32_t*>order + count, self.rows.data())
        for row in range(data.dataset.n_rows):
            self.weights[row] = weight_of(data, row)
            whole &= is_whole(self.weights[row])
        self.unweighted = whole and data.weight == count
        self.all_known = True
        for node in self.tree.nodes:
            if node.kind != LEAF and data.dataset.features[node.feature].has_unknown:
                self.all_known = False
        self.charges_rise = (
            whole and self.all_known or self.confidence.log_factor >= log(0.05)
        )
        self.root = Range(0, count, count, False, True)
        return 0

    def run(self):
        with nogil:
            self.enter(0, self.root)
            while not self.frames.empty():
                self.step(&self.frames.back())

    cdef int hand_over(self, int32_t index, const Range* cases) except -1 with gil:
        cdef Pruner other = Pruner(
            self.tree, index, self.rerouter.data, self.confidence,
            self.trial is not None, self.workers,
        )
        other.unweighted, other.charges_rise = self.unweighted, self.charges_rise
        other.all_known = self.all_known
        cdef vector[int32_t] sources
        cdef size_t node
        match_nodes(other.tree, self.tree, index, sources)
        for node in range(sources.size()):
            other.rerouter.accounts[node].n_ordered = (
                self.rerouter.accounts[sources[node]].n_ordered
            )
        other.root = Range(0, cases.count, cases.count, cases.fractional, cases.placed)
        other.rows.ensure_size(cases.count)
        cdef int32_t* rows = &self.rows[cases.start]
        copy(rows, rows + cases.count, other.rows.data())
        cdef int32_t row
        other.weights = self.weights
        if not self.all_known:
            other.provide_weights()
            for row in rows[:cases.count]:
                other.weights[row] = self.weights[row]
        self.away.append((index, other, self.workers.start(other.run)))
        return 0

    cdef int take_back(self) except -1 with gil:
        """Wait for the latest branch that was handed over, and graft it on."""
        cdef Pruner other
        cdef int32_t index, position
        index, other, future = self.away.pop()
        self.workers.wait_for(future)
        self.tree.graft(index, other.tree)
        cdef Account account
        for position in range(<int32_t>other.tree.nodes.size()):
            account = other.rerouter.accounts[position]
            account.since, account.visit = self.clock, 0
            if position:
                self.rerouter.accounts.push_back(account)
            else:
                account.known = self.rerouter.accounts[index].known
                self.rerouter.accounts[index] = account
        if other.clock:
            self.clock += 1
            self.met_unknown.resize(self.own_weights.size())
            for position in range(other.root.count):
                if other.met_unknown[other.rows[position]]:
                    self.met_unknown[other.rows[position]] = self.clock
        return 0

    cdef int enter(self, int32_t index, Range cases) except -1 nogil:
        """Start to prune a node with these cases."""
        cdef Account* account = &self.rerouter.accounts[index]
        # Raising only adds cases, so the same number of whole ones are the same cases.
        if account.count == cases.count and not cases.fractional | account.fractional:
            return 0
        if not account.count:
            account.since = self.clock
        account.count, account.fractional = cases.count, cases.fractional
        cdef int32_t* rows = &self.rows[cases.start]
        cdef int32_t position, row
        if self.tree.nodes[index].kind == LEAF:
            if cases.placed:
                add_node(&self.tallier, self.tree, &self.tree.nodes[index])
            else:
                for row in rows[:cases.count]:
                    add(&self.tallier, self.labels[row], self.weights[row])
            account.estimate = self.record(&self.tree.nodes[index])
            return 0

        cases.placed = cases.placed and bound_placed(self.rerouter, index)
        if not cases.placed:
            sort_by_branch(self.rerouter, index, rows, cases.count)
        cdef const Node* node = &self.tree.nodes[index]
        cdef int32_t* bounds = self.rerouter.bounds.data()
        cdef Frame frame
        frame.cases, frame.node, frame.known = cases, index, 0.0
        frame.next_branch = frame.n_away = 0
        frame.first_bound = self.bounds.size()
        frame.first_unknown = self.unknowns.size()
        self.bounds.insert(self.bounds.end(), bounds, bounds + node.n_children + 1)
        self.weigh_branches(&frame, node, bounds)
        if bounds[node.n_children] < cases.count:
            self.clock += 1
            self.met_unknown.resize(self.own_weights.size())
        for position in range(bounds[node.n_children], cases.count):
            row = rows[position]
            self.unknowns.push_back(Unknown(self.weights[row], row))
            self.met_unknown[row] = self.clock
        self.frames.push_back(frame)
        return 0

    cdef void weigh_branches(
        self, Frame* frame, const Node* node, const int32_t* bounds
    ) noexcept nogil:
        """Find each branch's known weight, and the last of the largest branches."""
        cdef Account* children = &self.rerouter.accounts[node.first_child]
        cdef const int32_t* rows = &self.rows[frame.cases.start]
        cdef int32_t branch, position
        cdef double weight, most = 0.0
        for branch in range(node.n_children):
            weight = bounds[branch + 1] - bounds[branch]
            if frame.cases.placed:
                weight = self.tree.nodes[node.first_child + branch].weight
            elif frame.cases.fractional or not self.unweighted:
                weight = 0.0
                for position in range(bounds[branch], bounds[branch + 1]):
                    weight += self.weights[rows[position]]
            children[branch].known = weight
            frame.known += weight
            most = larger(most, weight)
        for branch in range(node.n_children):
            weight = children[branch].known
            if weight > 0 and at_least(weight, most, self.tree.tolerance):
                frame.largest = branch

    cdef int step(self, Frame* frame) except -1 nogil:
        """Enter the frame's next branch, or decide its fate after the last."""
        cdef const Node* node = &self.tree.nodes[frame.node]
        cdef const int32_t* bounds = &self.bounds[frame.first_bound]
        cdef int32_t branch = frame.next_branch
        while branch < node.n_children and (
            branch == frame.largest or bounds[branch] == bounds[branch + 1]
        ):
            branch += 1
        frame.next_branch = branch + 1
        if branch > node.n_children:
            for _ in range(frame.n_away):
                self.take_back()
            return self.decide(frame[0])
        if branch == node.n_children:
            branch = frame.largest

        cdef int32_t n_known = bounds[branch + 1] - bounds[branch], n_swapped
        cdef int32_t n_unknown = frame.cases.count - bounds[node.n_children]
        cdef Range part = frame.cases
        part.start += bounds[branch]
        part.count = n_known + n_unknown
        part.fractional |= n_unknown > 0
        cdef bint may_go_away = branch != frame.largest and (
            16 * <int64_t>part.count >= self.workers.least_work
            and part.count >= self.rerouter.data.n_cases // 256
        )
        # Whether or not it goes, the order of additions must then stay the same.
        cdef bint is_copied = may_go_away or branch != frame.largest and n_unknown > 0
        if is_copied and self.rows.size() < part.free + part.count:
            self.rows.resize(2 * (part.free + part.count))
        cdef int32_t* known = &self.rows[part.start]
        cdef int32_t* unknown = known + (bounds[node.n_children] - bounds[branch])
        if branch == frame.largest:
            if n_unknown:
                n_swapped = min(n_known, bounds[node.n_children] - bounds[branch + 1])
                swap_ranges(known, known + n_swapped, unknown - n_swapped)
                part.start = frame.cases.start + frame.cases.count - part.count
            frame.largest_start = part.start - frame.cases.start
            frame.largest_stop = frame.largest_start + part.count
        elif is_copied:
            part.start = part.free
            part.free += part.count
            copy(
                unknown, unknown + n_unknown,
                copy(known, known + n_known, &self.rows[part.start]),
            )
        cdef int32_t child = node.first_child + branch
        self.share_unknowns(frame, self.rerouter.accounts[child].known / frame.known)
        if (
            may_go_away
            and has_idle_worker(self.workers, 16 * <int64_t>part.count)
            and not self.rerouter.accounts[child].count
        ):
            frame.n_away += 1
            return self.hand_over(child, &part)
        return self.enter(child, part)

    cdef void share_unknowns(self, const Frame* frame, double share) noexcept nogil:
        cdef size_t index
        for index in range(frame.first_unknown, self.unknowns.size()):
            # A weight that underflowed to 0 would count as no case at all.
            self.weights[self.unknowns[index].row] = larger(
                self.unknowns[index].weight * share, DBL_MIN
            )

    cdef int decide(self, Frame frame) except -1 nogil:
        """Keep, cut or replace a subtree whose branches are pruned."""
        cdef Node* node = &self.tree.nodes[frame.node]
        cdef int32_t child, largest = node.first_child + frame.largest
        cdef double as_subtree = 0.0, as_raised = INFINITY
        cdef double tolerance = self.tree.tolerance
        cdef int32_t n_spreading = 0
        for child in range(node.first_child, node.first_child + node.n_children):
            as_subtree += self.rerouter.accounts[child].estimate
            n_spreading = max(n_spreading, self.rerouter.accounts[child].n_spreading)
            add_node(&self.tallier, self.tree, &self.tree.nodes[child])
        cdef double as_leaf = self.record(node)
        n_spreading += self.unknowns.size() > frame.first_unknown
        if (
            self.trial is not None
            and self.tree.nodes[largest].kind != LEAF  # or raising would be cutting
            and self.rerouter.accounts[largest].n_spreading <= MAX_SPREADING_TESTS
        ):
            as_raised = self.try_raising(&frame, largest, as_subtree + PREFERENCE)
        else:
            self.share_unknowns(&frame, 1.0)
        self.unknowns.resize(frame.first_unknown)
        self.bounds.resize(frame.first_bound)
        self.frames.pop_back()

        node = &self.tree.nodes[frame.node]
        cdef Account* account = &self.rerouter.accounts[frame.node]
        account.estimate, account.n_spreading = as_subtree, n_spreading
        if at_least(smaller(as_raised, as_subtree) + PREFERENCE, as_leaf, tolerance):
            make_leaf(node)
            account.estimate, account.n_spreading = as_leaf, 0
        elif as_raised < INFINITY and at_least(
            as_subtree + PREFERENCE, as_raised, tolerance
        ):
            node[0] = self.tree.nodes[largest]
            account.count, frame.cases.placed = -1, False
            self.enter(frame.node, frame.cases)
        return 0

    cdef double try_raising(
        self, const Frame* frame, int32_t largest, double to_beat
    ) except? -1 nogil:
        """Return the raised branch's estimate, and restore the unknown cases."""
        cdef const int32_t* rows = &self.rows[frame.cases.start]
        cdef int64_t since = self.rerouter.accounts[frame.node].since
        cdef int32_t position, row, count, n_sent = 0, first = frame.largest_start
        cdef int32_t n_largest = frame.largest_stop - first
        cdef int32_t n_others = frame.cases.count - n_largest
        cdef int32_t block = min(self.block, n_others) if self.all_known else n_others
        cdef bint any_unknown = self.clock > since
        cdef double estimate = 0.0, give_up = to_beat * (1 + 1e-5) + 1e-5
        self.trial.begin(largest)
        self.trial.movers.ensure_size(frame.cases.count if any_unknown else block)
        cdef Mover* movers = self.trial.movers.data()
        while True:
            count = min(block, n_others - n_sent)
            for position in range(n_sent, n_sent + count):
                row = rows[position if position < first else position + n_largest]
                movers[position - n_sent] = Mover(0.0, 1.0, row, self.labels[row])
            n_sent += count
            for position in range(first, frame.largest_stop if any_unknown else 0):
                row = rows[position]
                movers[count] = Mover(self.weights[row], 0.0, row, self.labels[row])
                count += self.met_unknown[row] > since
            self.share_unknowns(frame, 1.0)
            if not (self.unweighted and self.all_known):
                for position in range(count):
                    movers[position].new_weight = self.weights[movers[position].row]
            if count > n_others or not self.charges_rise or frame.cases.fractional:
                give_up = INFINITY
            estimate = self.trial.send(count, n_sent < n_others, give_up)
            if n_sent == n_others or estimate == INFINITY:
                return estimate

    cdef double record(self, Node* node) except? -1 nogil:
        """Move the tallier's weights to a node, and return its estimate as a leaf."""
        cdef Tallier* tallier = &self.tallier
        cdef double tolerance = self.tree.tolerance, weight, most = 0.0, own = -1.0
        cdef int32_t index, label
        # An empty leaf may share its tallies with others.
        if node.weight == 0 or node.n_class_weights < tallier.n_met:
            node.first_class_weight = self.tree.class_weights.size()
            self.tree.class_weights.resize(node.first_class_weight + tallier.n_met)
        cdef ClassWeight* tallies = &self.tree.class_weights[node.first_class_weight]
        node.n_class_weights, node.weight = tallier.n_met, 0.0
        sort(tallier.labels.begin(), tallier.labels.begin() + tallier.n_met)
        for index in range(tallier.n_met):
            label = tallier.labels[index]
            weight = take(tallier, label)
            tallies[index] = ClassWeight(weight, label)
            node.weight += weight
            most = larger(most, weight)
            if label == node.label:
                own = weight
        tallier.n_met = 0
        if self.confidence.j48 or not at_least(own, most, tolerance):
            node.label = heaviest_class(tallies, node.n_class_weights, tolerance)
        weight = errors_of(self.tree, node)
        return estimated_errors(&self.confidence, node.weight, weight)


def prune_by_estimates(
    Tree tree not None, WeightedDataset data not None, row_order,
    Confidence confidence, bint raising, Py_ssize_t n_threads=1,
):
    """Return the pruned tree.

    ``row_order`` is what ``grow`` returned for these data; the tree is a cut of its tree.
    """
    cdef Tree grown = row_order[0]
    cdef const int32_t[::1] rows = row_order[1], n_ordered = row_order[2]
    if rows.shape[0] != data.n_cases:
        raise ValueError("The order is not that of these data.")
    tree.check_table(data.dataset.table)
    cdef WorkerPool workers = WorkerPool(n_threads)
    cdef Pruner pruner = Pruner(tree, 0, data, confidence, raising, workers)
    cdef vector[int32_t] sources
    cdef size_t index
    match_nodes(pruner.tree, grown, 0, sources)
    for index in range(sources.size()):
        pruner.rerouter.accounts[index].n_ordered = n_ordered[sources[index]]
    pruner.take_sample(data, &rows[0])
    workers.run(pruner.run)
    finish_tree(pruner.rerouter, confidence.j48)
    return pruner.tree.ordered(NULL)
