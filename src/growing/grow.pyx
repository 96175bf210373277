"""Grows a tree from a sample.

A *job* holds the cases of one child, or of several neighbouring children of one test.
A job for one child chooses that child's test and becomes the job for all its children.
A job for several is halved: the side with fewer cases is copied out and goes on top of
the stack. So the stack is about log2(cases) high whatever the depth of the tree, and a
test with many branches never holds many copies of its unknown cases.

When a thread is idle, it is given the lowest job on the stack, and grows a tree of its
own that is grafted on at the end.

The rows are also *placed* in order of leaf, which spares pruning the work of dividing
them again. Below a test that shares out unknown cases, they have no one place.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.deque cimport deque
from libcpp.utility cimport move
from libcpp.vector cimport vector

import numpy as np

from sklearn_c45._kernels.growing.cases cimport Cases, ClassRun, count_values
from sklearn_c45._kernels.growing.splitter cimport Splitter, mix
from sklearn_c45._kernels.basics.tolerances cimport at_least, larger
from sklearn_c45._kernels.basics.worker_pool cimport WorkerPool, has_idle_worker
from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.growing.split cimport Split
from sklearn_c45._kernels.growing.partition cimport Halving, Partitioner
from sklearn_c45._kernels.data.weighted_dataset cimport WeightedDataset
from sklearn_c45._kernels.growing.settings cimport Settings
from sklearn_c45._kernels.basics.simd cimport simd
from sklearn_c45._kernels.growing.routing cimport gap_of, set_targets, take_test
from sklearn_c45._kernels.growing.thresholds cimport Gap, place_thresholds
from sklearn_c45._kernels.model.tree cimport (
    ALL_BRANCHES, THRESHOLD, Node, CategoryBranch, ClassWeight, Tree, heaviest_class, make_leaf,
    match_nodes,
)

cdef struct Span:
    int32_t first, stop  # the children that a job is for; none once it is done
    int32_t depth
    int32_t first_sibling
    int32_t place  # of their first row, or -1 if a test above has placed them
    uint64_t seed  # of their parent

cdef struct Job:
    Span span
    Cases cases

# The cases with a known value that are bound for a child.
cdef struct Arrivals:
    double weight  # only found if unknown cases are to be shared out
    int32_t count


@cython.final
cdef class Grower:
    cdef WeightedDataset data
    cdef Settings settings
    cdef WorkerPool workers
    cdef int32_t[::1] order
    cdef list parts  # the nodes that other growers took over, with those growers
    cdef Splitter splitter
    cdef Partitioner partitioner
    cdef Tree tree
    cdef deque[Job] jobs  # those above the top keep their buffers for the next
    cdef vector[Arrivals] arrivals  # by node
    cdef vector[int32_t] n_ordered  # by node: its rows in `order`
    cdef vector[Gap] gaps
    cdef int64_t work

    def __cinit__(
        self, WeightedDataset data not None, Settings settings, WorkerPool workers, int32_t[::1] order
    ):
        self.data, self.settings, self.order = data, settings, order
        self.workers, self.parts = workers, []
        self.tree = Tree.__new__(Tree)
        self.tree.n_features = data.dataset.features.size()
        self.tree.n_values = data.dataset.n_classes
        self.tree.tolerance = settings.tolerance
        self.tree.nodes.resize(1)
        make_leaf(&self.tree.nodes[0])
        self.n_ordered.resize(1)
        self.jobs.resize(1)

    def run(self):
        """Grow the tree of the first job, or of the whole sample if there is none."""
        self.splitter = Splitter(self.data, self.settings, workers=self.workers)
        self.partitioner = Partitioner(
            self.data.dataset, self.settings.missing_branch, self.workers
        )
        with nogil:
            if not self.jobs[0].cases.count:
                self.start()
            self.do_jobs()
            self.jobs.clear()
        self.splitter = self.partitioner = None

    cdef int start(self) except -1 nogil:
        cdef Job* root = &self.jobs[0]
        self.partitioner.start(self.data, &root.cases)
        root.span = Span(0, 1, 0, 0, 0, self.settings.seed)
        return self.settle(root)

    cdef int do_jobs(self) except -1 nogil:
        cdef Py_ssize_t top = 0
        cdef Job* job
        while top >= 0:
            job = &self.jobs[top]
            if top and has_idle_worker(self.workers, self.workers.least_work):
                self.offer_work(top)
            if job.span.stop - job.span.first == 1:
                self.add_test(job)
            if job.span.stop == job.span.first:
                top -= 1
                continue
            top += 1
            if <size_t>top == self.jobs.size():
                self.jobs.resize(top + 1)
            poll(&self.work, 4 * <int64_t>job.cases.count)
            self.halve(job, &self.jobs[top])
        return place_thresholds(self.tree, self.gaps, self.data, &self.settings)

    cdef int offer_work(self, Py_ssize_t top) except -1 nogil:
        cdef Job* job
        cdef Py_ssize_t level
        for level in range(top):
            job = &self.jobs[level]
            if job.span.stop - job.span.first == 1 and has_idle_worker(
                self.workers, count_values(&job.cases)
            ):
                return self.hand_over(job)
        return 0

    cdef int hand_over(self, Job* job) except -1 with gil:
        cdef Grower other = Grower(self.data, self.settings, self.workers, self.order)
        cdef Span span = job.span
        other.tree = self.tree.ordered(NULL, span.first)
        other.n_ordered[0] = self.n_ordered[span.first]
        other.jobs[0].cases = move(job.cases)
        other.jobs[0].span = Span(
            0, 1, span.depth, span.first_sibling - span.first, span.place, span.seed
        )
        job.span.stop = span.first
        self.parts.append((span.first, other))
        self.workers.start(other.run)
        return 0

    cdef int add_test(self, Job* job) except -1 nogil:
        """Give the job's node its test and the job to its children, or end the job."""
        cdef int32_t index = job.span.first
        cdef uint64_t seed = mix(job.span.seed, index - job.span.first_sibling)
        cdef Split split
        if not self.splitter.choose(&job.cases, seed, &split):
            self.place_rows(job)
            job.span.stop = index
            return 0

        # Until cases reach it, a child is an empty leaf that predicts as its parent.
        cdef Node node = self.tree.nodes[index], empty = node
        empty.weight = 0.0
        take_test(&node, &split, self.data)
        node.first_child = self.tree.nodes.size()
        node.first_category = self.tree.categories.size()
        cdef CategoryBranch* routes = self.splitter.routes.data() + split.first_category
        self.tree.categories.insert(self.tree.categories.end(), routes, routes + split.n_categories)
        if split.kind == THRESHOLD:
            self.gaps.push_back(gap_of(self.data.dataset, &job.cases, &split, index))
        self.tree.nodes[index] = node
        self.tree.nodes.resize(node.first_child + node.n_children, empty)
        self.arrivals.resize(self.tree.nodes.size())
        self.n_ordered.resize(self.tree.nodes.size())

        set_targets(self.data.dataset, &job.cases, &split, &node, routes)
        self.count_arrivals(&job.cases, &node)
        job.span = Span(
            node.first_child, node.first_child + node.n_children,
            job.span.depth + 1, node.first_child, job.span.place, seed,
        )
        self.trim(&job.span)
        if self.total(job.span.first, job.span.stop).count < job.cases.count:
            self.place_rows(job)
        return 0

    cdef void place_rows(self, Job* job) noexcept nogil:
        if job.span.place < 0:
            return
        cdef int32_t* rows = &self.order[job.span.place]
        cdef Py_ssize_t index
        for index in range(job.cases.count):
            rows[index] = job.cases.members[index].row
        job.span.place = -1

    cdef void count_arrivals(self, const Cases* cases, const Node* node) noexcept nogil:
        cdef const int32_t* child_of_case = &cases.child_of_case[0]
        cdef Arrivals* arrivals = self.arrivals.data()
        cdef int32_t index, first = node.first_child
        cdef int32_t n_spread = simd.count_below(child_of_case, cases.count, 0)
        cdef double weight, low = 0.0, high = 0.0
        cdef double factor[2]
        factor[0], factor[1] = 0.0, 1.0
        if node.n_children == 2:  # sums in registers are several times faster
            for index in range(cases.count if n_spread else 0):
                weight = cases.members[index].weight
                low += weight * factor[child_of_case[index] == first]
                high += weight * factor[child_of_case[index] > first]
            index = simd.count_below(child_of_case, cases.count, first + 1)
            arrivals[first] = Arrivals(low, index - n_spread)
            arrivals[first + 1] = Arrivals(high, cases.count - index)
            return
        for index in range(cases.count):
            if child_of_case[index] != ALL_BRANCHES:
                arrivals[child_of_case[index]].count += 1
                if n_spread:
                    arrivals[child_of_case[index]].weight += cases.members[index].weight

    cdef inline void trim(self, Span* span) noexcept nogil:
        """Leave out the empty children at the ends of a span."""
        while not self.arrivals[span.first].count:
            span.first += 1
        while not self.arrivals[span.stop - 1].count:
            span.stop -= 1

    cdef inline Arrivals total(self, int32_t first, int32_t stop) noexcept nogil:
        cdef Arrivals total = Arrivals(0.0, 0)
        cdef int32_t child
        for child in range(first, stop):
            total.weight += self.arrivals[child].weight
            total.count += self.arrivals[child].count
        return total

    cdef int halve(self, Job* heavy, Job* light) except -1 nogil:
        """Divide a job's children where their cases balance best."""
        cdef Span span = heavy.span
        cdef int32_t n_known = self.total(span.first, span.stop).count
        cdef int32_t middle = span.first + 1, n_low = self.arrivals[span.first].count
        while middle + 1 < span.stop and (
            n_low + self.arrivals[middle].count < n_known - n_low
        ):
            n_low += self.arrivals[middle].count
            middle += 1
        cdef Halving halving
        halving.middle, halving.light_is_low = middle, n_low < n_known - n_low
        halving.spreads = n_known < heavy.cases.count
        light.span = span
        if halving.light_is_low:
            light.span.stop = heavy.span.first = middle
        else:
            heavy.span.stop = light.span.first = middle
        if span.place >= 0:
            (heavy if halving.light_is_low else light).span.place += n_low
        self.trim(&light.span)
        self.trim(&heavy.span)
        cdef Arrivals moving = self.total(light.span.first, light.span.stop)
        cdef Arrivals staying = self.total(heavy.span.first, heavy.span.stop)
        halving.keeps_targets = span.stop - span.first > 2 or not heavy.cases.whole
        halving.light_share = halving.heavy_share = 1.0
        if halving.spreads:
            halving.light_share = moving.weight / (moving.weight + staying.weight)
            halving.heavy_share = staying.weight / (moving.weight + staying.weight)
        self.partitioner.divide_cases(
            halving, &light.cases, heavy.cases.count - staying.count, &heavy.cases
        )
        return self.partitioner.divide_columns(
            &light.cases, self.settle(light), &heavy.cases, self.settle(heavy)
        )

    cdef int settle(self, Job* job) except -1 nogil:
        """Record the node of a job for one child. Return whether a test may follow."""
        cdef const Cases* cases = &job.cases
        cdef const Settings* settings = &self.settings
        cdef bint may_grow = (
            cases.classes.size() > 1
            and job.span.depth < settings.max_depth
            and at_least(cases.weight, 2 * settings.min_cases, settings.tolerance)
            and at_least(cases.weight, settings.min_samples_split, settings.tolerance)
        )
        if job.span.stop - job.span.first > 1:
            return may_grow
        cdef Node* node = &self.tree.nodes[job.span.first]
        cdef double most = 0.0
        cdef ClassRun run
        node.weight = cases.weight
        self.n_ordered[job.span.first] = cases.count if job.span.place >= 0 else 0
        node.first_class_weight = self.tree.class_weights.size()
        node.n_class_weights = cases.classes.size()
        for run in job.cases.classes:
            self.tree.class_weights.push_back(ClassWeight(run.weight, run.label))
            most = larger(most, run.weight)
        node.label = heaviest_class(
            &self.tree.class_weights[node.first_class_weight], node.n_class_weights, settings.tolerance
        )
        if may_grow and not at_least(most, cases.weight, settings.tolerance):
            return True
        self.place_rows(job)
        job.span.stop = job.span.first
        return False


def grow(WeightedDataset data not None, Settings settings, Py_ssize_t n_threads=1):
    """Return the tree as first grown, the rows in order of leaf, and each node's count."""
    order = np.empty(data.n_cases, np.int32)
    cdef WorkerPool workers = WorkerPool(n_threads)
    cdef Grower root = Grower(data, settings, workers, order), grower, other
    workers.run(root.run)
    growers = [root]
    for grower in growers:  # which grows meanwhile
        growers += [other for _, other in grower.parts]
    for grower in reversed(growers):
        for node, other in grower.parts:
            grower.tree.graft(node, other.tree)
            grower.n_ordered.insert(
                grower.n_ordered.end(), other.n_ordered.begin() + 1,
                other.n_ordered.end(),
            )
        grower.parts = None
    root.tree.absent_keys = data.absent_keys
    cdef Tree tree = root.tree.ordered(NULL)
    cdef vector[int32_t] sources
    cdef int32_t[::1] n_ordered = np.empty(tree.nodes.size(), np.int32)
    cdef size_t index
    match_nodes(tree, root.tree, 0, sources)
    for index in range(sources.size()):
        n_ordered[index] = root.n_ordered[sources[index]]
    return tree, order, n_ordered.base
