"""Grows a tree from a weighted data set, depth first, on a stack of jobs.

A *job* holds the cases of one node, or of several neighbouring children of one test.
A job for one node chooses that node's test and becomes the job for all its children.
A job for several is bisected: the side with fewer cases is moved to a new job on top of
the stack, and the other is kept. So the stack is about log2(cases) high whatever the
depth of the tree, and a test with many branches never holds many copies of its cases of
unknown value.

When a thread is idle, it is given the lowest large one-node job on the stack, and grows
a tree of its own that is grafted on at the end.

The rows are also written to `order`, leaf by leaf, which spares pruning the work of
dividing them again. If a test sends cases down all its branches, they belong to no one
leaf, so the rows of its node are written together and are not ordered further.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.deque cimport deque
from libcpp.utility cimport move
from libcpp.vector cimport vector

import numpy as np

from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.basics.simd cimport simd
from sklearn_c45._kernels.basics.tolerances cimport larger
from sklearn_c45._kernels.basics.worker_pool cimport WorkerPool, has_idle_worker
from sklearn_c45._kernels.data.weighted_dataset cimport WeightedDataset
from sklearn_c45._kernels.growing.branching cimport assign_children, gap_of, set_test
from sklearn_c45._kernels.growing.cases cimport ClassRun, NodeCases, count_values
from sklearn_c45._kernels.growing.partition cimport Bisection, Partitioner
from sklearn_c45._kernels.growing.settings cimport Settings
from sklearn_c45._kernels.growing.split cimport Split
from sklearn_c45._kernels.growing.splitter cimport Splitter, mix_seed
from sklearn_c45._kernels.growing.stopping cimport (
    MAX_DEPTH, MAY_SPLIT, MIN_CASES, MIN_SAMPLES_SPLIT, NO_CASES, ONE_CLASS,
    check_limits, check_node,
)
from sklearn_c45._kernels.growing.thresholds cimport Gap, place_thresholds
from sklearn_c45._kernels.model.tree cimport (
    ALL_BRANCHES, THRESHOLD, CategoryBranch, ClassWeight, Node, Tree, heaviest_class,
    make_leaf, match_nodes,
)

STOP_REASONS = {
    MAY_SPLIT: None,
    NO_CASES: "no_cases",
    ONE_CLASS: "one_class",
    MAX_DEPTH: "max_depth",
    MIN_CASES: "min_cases",
    MIN_SAMPLES_SPLIT: "min_samples_split",
}

# The sibling nodes that a job is for.
cdef struct ChildRange:
    int32_t first, stop  # indices of nodes; the range is empty once the job is done
    int32_t depth
    int32_t first_sibling  # the parent's first child, which is on branch 0
    int32_t first_row  # where their rows go in `order`, or -1 if already written
    uint64_t seed  # of their parent

cdef struct Job:
    ChildRange children
    NodeCases cases

# The cases of known value that go to a child.
cdef struct ChildSize:
    double weight  # only set if there are cases of unknown value to share
    int32_t count


cdef inline int32_t count_nodes(const Job* job) noexcept nogil:
    """Return the number of nodes that a job is for, which is 0 once it is done."""
    return job.children.stop - job.children.first


cdef void measure_two_children(
    const NodeCases* cases, int32_t first, int32_t n_unknown, ChildSize* sizes
) noexcept nogil:
    """Do as `Grower.measure_children`, faster, for a test with two children.

    The children are the nodes `first` (low) and `first + 1` (high). `n_unknown` counts
    the cases that go down both. Without this function, a fit with 30% of its values
    missing takes 4% longer.
    """
    cdef const int32_t* child_of_case = &cases.child_of_case[0]
    # This counts the low child's cases and the shared ones, as ALL_BRANCHES is -1.
    cdef int32_t n_not_high = simd.count_below(child_of_case, cases.count, first + 1)
    cdef int32_t index
    cdef double weight, low = 0.0, high = 0.0
    cdef double as_double[2]  # a look-up, so that the compiler makes no jump
    as_double[0], as_double[1] = 0.0, 1.0
    if n_unknown:
        for index in range(cases.count):
            weight = cases.members[index].weight
            low += weight * as_double[child_of_case[index] == first]
            high += weight * as_double[child_of_case[index] > first]
    sizes[first] = ChildSize(low, n_not_high - n_unknown)
    sizes[first + 1] = ChildSize(high, cases.count - n_not_high)


@cython.final
cdef class Grower:
    """Grows one tree, or one subtree, on one thread."""

    cdef WeightedDataset data
    cdef Settings settings
    cdef WorkerPool workers
    cdef int32_t[::1] order
    cdef list subtrees  # (node, Grower) for each node that another thread took over
    cdef Splitter splitter
    cdef Partitioner partitioner
    cdef Tree tree
    cdef deque[Job] jobs  # the stack; finished jobs stay, to reuse their buffers
    cdef vector[ChildSize] sizes  # by node
    cdef vector[int32_t] n_ordered  # by node: its rows in `order`
    cdef vector[Gap] gaps  # of the threshold tests, for place_thresholds
    cdef int64_t work

    def __cinit__(
        self, WeightedDataset data not None, Settings settings, WorkerPool workers,
        int32_t[::1] order,
    ):
        """Start with a tree of one leaf, and one job that has no cases yet.

        `order` receives the rows, leaf by leaf. All the Growers of a tree share it.
        """
        self.data, self.settings, self.order = data, settings, order
        self.workers, self.subtrees = workers, []
        self.tree = Tree.__new__(Tree)
        self.tree.n_features = data.dataset.features.size()
        self.tree.n_values = data.dataset.n_classes
        self.tree.tolerance = settings.tolerance
        self.tree.nodes.resize(1)
        make_leaf(&self.tree.nodes[0])
        self.n_ordered.resize(1)
        self.jobs.resize(1)

    def run(self):
        """Grow the subtree that was handed over, or else the whole tree."""
        self.splitter = Splitter(self.data, self.settings, workers=self.workers)
        self.partitioner = Partitioner(
            self.data.dataset, self.settings.missing_branch, self.workers
        )
        with nogil:
            # Only a Grower that was handed a subtree already has cases.
            if not self.jobs[0].cases.count:
                self.start_root()
            self.do_jobs()
            self.jobs.clear()
        self.splitter = self.partitioner = None

    cdef int start_root(self) except -1 nogil:
        """Make the first job, of the root with all the cases."""
        cdef Job* root = &self.jobs[0]
        self.partitioner.make_root(self.data, &root.cases)
        # The range is node 0 alone (first 0, stop 1). Its depth, first sibling and
        # first row are all 0.
        root.children = ChildRange(0, 1, 0, 0, 0, self.settings.seed)
        return self.begin_job(root)

    cdef int do_jobs(self) except -1 nogil:
        """Work on the top job until the stack is empty, and then set the thresholds."""
        cdef Py_ssize_t top = 0
        cdef Job* job
        while top >= 0:
            job = &self.jobs[top]
            if top and has_idle_worker(self.workers, self.workers.least_work):
                self.delegate_job(top)
            if count_nodes(job) == 1:
                self.add_test(job)
            if count_nodes(job) == 0:
                top -= 1
                continue
            top += 1
            if <size_t>top == self.jobs.size():
                self.jobs.resize(top + 1)
            # Growing a deque does not move its items, so `job` is still valid.
            poll(&self.work, 4 * <int64_t>job.cases.count)
            self.bisect(job, &self.jobs[top])
        return place_thresholds(self.tree, self.gaps, self.data, &self.settings)

    cdef int delegate_job(self, Py_ssize_t top) except -1 nogil:
        """Give an idle thread the lowest job on the stack that is worth handing over.

        It must be for one node, and lie below `top`, the level that is being worked on.
        """
        cdef Job* job
        cdef Py_ssize_t level
        for level in range(top):
            job = &self.jobs[level]
            if count_nodes(job) == 1 and has_idle_worker(
                self.workers, count_values(&job.cases)
            ):
                return self.hand_over(job)
        return 0

    cdef int hand_over(self, Job* job) except -1 with gil:
        """Move a job for one node to a new Grower, and start that on another thread."""
        cdef Grower other = Grower(self.data, self.settings, self.workers, self.order)
        cdef ChildRange children = job.children
        # Copy the node as a tree of its own. NULL means that no test is cut.
        other.tree = self.tree.ordered(NULL, children.first)
        other.n_ordered[0] = self.n_ordered[children.first]
        other.jobs[0].cases = move(job.cases)
        # The node becomes node 0. `first_sibling` shifts with it, even below 0, so that
        # the node keeps its branch number and hence its seed.
        other.jobs[0].children = ChildRange(
            0, 1, children.depth, children.first_sibling - children.first,
            children.first_row, children.seed,
        )
        job.children.stop = children.first  # An empty range marks the job as done here.
        self.subtrees.append((children.first, other))
        self.workers.start(other.run)
        return 0

    cdef int add_test(self, Job* job) except -1 nogil:
        """Give the job's node its best test, and make the job that of its children.

        If no test is good enough, end the job.
        """
        cdef int32_t index = job.children.first
        cdef int32_t branch = index - job.children.first_sibling
        cdef uint64_t seed = mix_seed(job.children.seed, branch)
        cdef Split split
        if not self.splitter.choose(&job.cases, seed, &split):
            self.end_job(job)
            return 0

        # Until cases reach it, a child is an empty leaf that predicts as its parent.
        cdef Node node = self.tree.nodes[index], empty = node
        empty.weight = 0.0
        set_test(&node, &split, self.data)
        node.first_child = self.tree.nodes.size()
        node.first_category = self.tree.categories.size()
        cdef CategoryBranch* branches = self.splitter.branches.data()
        branches += split.first_category
        self.tree.categories.insert(
            self.tree.categories.end(), branches, branches + split.n_categories
        )
        if split.kind == THRESHOLD:
            # place_thresholds sets the threshold later. Cases are divided by rank.
            self.gaps.push_back(gap_of(self.data.dataset, &job.cases, &split, index))
        self.tree.nodes[index] = node
        self.tree.nodes.resize(node.first_child + node.n_children, empty)
        self.sizes.resize(self.tree.nodes.size())
        self.n_ordered.resize(self.tree.nodes.size())

        assign_children(self.data.dataset, &job.cases, &split, &node, branches)
        self.measure_children(&job.cases, &node)
        job.children = ChildRange(
            node.first_child, node.first_child + node.n_children,
            job.children.depth + 1, node.first_child, job.children.first_row, seed,
        )
        self.trim(&job.children)
        if self.total_size(&job.children).count < job.cases.count:
            self.write_rows(job)  # Some cases go down all branches.
        return 0

    cdef void end_job(self, Job* job) noexcept nogil:
        """Leave the job's node a leaf."""
        self.write_rows(job)
        job.children.stop = job.children.first

    cdef void write_rows(self, Job* job) noexcept nogil:
        """Write the job's rows to `order`, unless they were written for an ancestor.

        A `first_row` of -1 marks them as written, for this job and all that come of it.
        """
        if job.children.first_row < 0:
            return
        cdef int32_t* rows = &self.order[job.children.first_row]
        cdef Py_ssize_t index
        for index in range(job.cases.count):
            rows[index] = job.cases.members[index].row
        job.children.first_row = -1

    cdef void measure_children(
        self, const NodeCases* cases, const Node* node
    ) noexcept nogil:
        """Set `sizes` for the node's children, from `child_of_case`.

        Their sizes must start at 0. Shared cases count for no child, and weights are
        summed only if there are such cases.
        """
        cdef const int32_t* child_of_case = &cases.child_of_case[0]
        cdef ChildSize* sizes = self.sizes.data()
        cdef int32_t index, child
        # ALL_BRANCHES is the only negative child, so this counts the shared cases.
        cdef int32_t n_unknown = simd.count_below(child_of_case, cases.count, 0)
        if node.n_children == 2:
            measure_two_children(cases, node.first_child, n_unknown, sizes)
            return
        for index in range(cases.count):
            child = child_of_case[index]
            if child != ALL_BRANCHES:
                sizes[child].count += 1
                if n_unknown:
                    sizes[child].weight += cases.members[index].weight

    cdef inline void trim(self, ChildRange* children) noexcept nogil:
        """Leave out the empty children at the ends of a range.

        At least one child in the range must have cases.
        """
        while not self.sizes[children.first].count:
            children.first += 1
        while not self.sizes[children.stop - 1].count:
            children.stop -= 1

    cdef inline ChildSize total_size(self, const ChildRange* children) noexcept nogil:
        """Return the summed sizes of a range of children."""
        cdef ChildSize total = ChildSize(0.0, 0)
        cdef int32_t child
        for child in range(children.first, children.stop):
            total.weight += self.sizes[child].weight
            total.count += self.sizes[child].count
        return total

    cdef int bisect(self, Job* kept, Job* moved) except -1 nogil:
        """Divide a job's children into two ranges of about equally many cases.

        The range with fewer cases goes to `moved`, and the other stays in `kept`.
        """
        cdef ChildRange children = kept.children
        cdef int32_t n_known = self.total_size(&children).count
        # The low range ends before `middle`. It starts with one child, and takes the
        # next while that brings the two counts closer and leaves the high range a
        # child.
        cdef int32_t middle = children.first + 1
        cdef int32_t n_low = self.sizes[children.first].count
        while middle + 1 < children.stop and (
            n_low + self.sizes[middle].count < n_known - n_low
        ):
            n_low += self.sizes[middle].count
            middle += 1
        cdef Bisection bisection
        bisection.middle, bisection.moves_low = middle, n_low < n_known - n_low
        bisection.has_unknown = n_known < kept.cases.count

        cdef Job* low = moved if bisection.moves_low else kept
        cdef Job* high = kept if bisection.moves_low else moved
        moved.children = children
        low.children.stop = high.children.first = middle
        # Unless the rows are already written, the high side's follow the low side's.
        if children.first_row >= 0:
            high.children.first_row += n_low
        self.trim(&low.children)
        self.trim(&high.children)

        cdef ChildSize moved_size = self.total_size(&moved.children)
        cdef ChildSize kept_size = self.total_size(&kept.children)
        cdef double known_weight = moved_size.weight + kept_size.weight
        bisection.moved_share = bisection.kept_share = 1.0
        if bisection.has_unknown:
            bisection.moved_share = moved_size.weight / known_weight
            bisection.kept_share = kept_size.weight / known_weight
        # Every case may move, except those that go only to the kept children.
        self.partitioner.divide_cases(
            bisection, &moved.cases, kept.cases.count - kept_size.count, &kept.cases
        )
        cdef bint moved_may_split = self.begin_job(moved)
        cdef bint kept_may_split = self.begin_job(kept)
        return self.partitioner.divide_columns(
            &moved.cases, moved_may_split, &kept.cases, kept_may_split
        )

    cdef int begin_job(self, Job* job) except -1 nogil:
        """Prepare a job that has just got its cases; return whether it may be split.

        For a job of several nodes, True means only that one of them might be. A job of
        one node has that node recorded in the tree, and is ended if it must be a leaf.
        """
        cdef double weight = job.cases.weight, majority_weight = 0.0
        cdef int32_t depth = job.children.depth
        cdef ClassRun run
        # A limit that stops the siblings' cases taken together also stops each sibling.
        if count_nodes(job) > 1:
            return job.cases.classes.size() > 1 and (
                check_limits(weight, depth, &self.settings) == MAY_SPLIT
            )
        self.record_node(job)
        for run in job.cases.classes:
            majority_weight = larger(majority_weight, run.weight)
        if check_node(weight, majority_weight, depth, &self.settings) == MAY_SPLIT:
            return True
        self.end_job(job)
        return False

    cdef int record_node(self, Job* job) except -1 nogil:
        """Give the job's one node its weight, its class weights and its label."""
        cdef Node* node = &self.tree.nodes[job.children.first]
        cdef ClassRun run
        node.weight = job.cases.weight
        if job.children.first_row >= 0:
            self.n_ordered[job.children.first] = job.cases.count
        node.first_class_weight = self.tree.class_weights.size()
        node.n_class_weights = job.cases.classes.size()
        for run in job.cases.classes:
            self.tree.class_weights.push_back(ClassWeight(run.weight, run.label))
        node.label = heaviest_class(
            &self.tree.class_weights[node.first_class_weight], node.n_class_weights,
            self.settings.tolerance,
        )
        return 0


def stop_reason(class_weights, int32_t depth, Settings settings):
    """Return the name of the rule that forbids splitting a node, or None."""
    cdef double weight = sum(class_weights)
    cdef double majority_weight = max(class_weights, default=0.0)
    return STOP_REASONS[check_node(weight, majority_weight, depth, &settings)]


def grow(WeightedDataset data not None, Settings settings, Py_ssize_t n_threads=1):
    """Grow a tree, without collapsing or pruning it.

    Returns the tree, the rows in order of leaf, and the number of those rows under each
    node. That is 0 below a test that sends cases down all its branches.
    """
    order = np.empty(data.n_cases, np.int32)
    cdef WorkerPool workers = WorkerPool(n_threads)
    cdef Grower root = Grower(data, settings, workers, order), grower, other
    workers.run(root.run)
    growers = [root]
    for grower in growers:  # The list is extended as it is read.
        growers += [other for _, other in grower.subtrees]
    # Going backwards completes each subtree before it is grafted onto its parent.
    for grower in reversed(growers):
        for node, other in grower.subtrees:
            grower.tree.graft(node, other.tree)
            # The subtree's root replaces `node`, so only its other nodes are appended.
            grower.n_ordered.insert(
                grower.n_ordered.end(), other.n_ordered.begin() + 1,
                other.n_ordered.end(),
            )
        grower.subtrees = None
    root.tree.absent_keys = data.absent_keys
    # Renumber the nodes breadth first. NULL means that no test is cut.
    cdef Tree tree = root.tree.ordered(NULL)
    cdef vector[int32_t] sources
    cdef int32_t[::1] n_ordered = np.empty(tree.nodes.size(), np.int32)
    cdef size_t index
    # Starting from the root (0), find each node's index before the renumbering.
    match_nodes(tree, root.tree, 0, sources)
    for index in range(sources.size()):
        n_ordered[index] = root.n_ordered[sources[index]]
    return tree, order, n_ordered.base
