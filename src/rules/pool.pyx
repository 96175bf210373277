"""Turns each path of a tree into a rule, and drops the conditions that do not help.

A case that fails just one of a rule's conditions is a *near miss* of that condition:
dropping it would add its near misses to the cover. After a drop, only the cases that
failed the dropped condition can become near misses, so only they are looked at.

The lower bounds that a path puts on a feature form a *chain*, each implying those
above it, and so do the upper bounds. Only the last two of a chain are *watched*: the
others have no near misses, and the deeper condition wins a tie, so they cannot be
dropped sooner. A path of thousands of tests then costs little more for each drop than a
short one.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libcpp.algorithm cimport sort
from libcpp.set cimport set as ordered_set

import numpy as np

from sklearn_c45._kernels.rules.bits cimport bits_below, take_bit
from sklearn_c45._kernels.basics.tolerances cimport at_least
from sklearn_c45._kernels.rules.covers cimport Cover, Covers, of_class, weigh
from sklearn_c45._kernels.pruning.estimates cimport Confidence, estimated_errors
from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.rules.conditions cimport Outcomes
from sklearn_c45._kernels.data.weighted_dataset cimport WeightedDataset
from sklearn_c45._kernels.model.tree cimport LEAF, THRESHOLD, Node, Tree

# A rule with a higher pessimistic error rate counts as covering nothing.
cdef double USELESS_RATE = 0.7

cdef struct Step:
    Cover cover
    int32_t node
    int32_t chain  # -1 if it is in none
    int32_t looser  # the depth of the step before it in its chain, or -1

cdef struct Watch:
    Cover cover
    double cover_added, errors_added  # by its near misses
    int32_t depth


@cython.final
cdef class Pool:
    """The distinct rules that the paths of a tree give, from left to right."""

    def __cinit__(self, Tree tree not None, WeightedDataset data not None, confidence):
        self.cases = Cases(tree, data)
        cdef Simplifier simplifier = Simplifier(self, tree, confidence)
        with nogil:
            simplifier.walk()

    cdef int check_rules(self, const int32_t[::1] numbers) except -1:
        cdef Py_ssize_t position
        for position in range(numbers.shape[0]):
            if not 0 <= numbers[position] < <int64_t>self.rules.size():
                raise ValueError(f"There is no rule {numbers[position]}.")
        return 0

    def describe(self):
        """Return arrays with an entry for each rule, and all their conditions."""
        cdef size_t index, count = self.rules.size()
        cdef int32_t[:, ::1] whole = np.empty((2, count), np.int32)
        cdef double[:, ::1] real = np.empty((3, count))
        cdef vector[int32_t] nodes
        cdef Rule* rule
        for index in range(count):
            rule = &self.rules[index]
            whole[0, index], whole[1, index] = rule.label, rule.nodes.size()
            real[0, index], real[1, index] = rule.cover, rule.errors
            real[2, index] = 1 - rule.error_rate
            nodes.insert(nodes.end(), rule.nodes.begin(), rule.nodes.end())
        names = "label", "n_conditions", "cover", "errors", "confidence"
        return dict(zip(names, [*whole.base, *real.base])), np.array(nodes, np.int32)


@cython.final
cdef class Simplifier:
    cdef Pool pool
    cdef Cases cases
    cdef Tree tree
    cdef Covers covers
    cdef Confidence confidence
    cdef vector[Step] path
    cdef vector[int32_t] tightest  # by chain: the depth of its last step, or -1
    cdef vector[int32_t] dormant  # by chain: the deepest step not yet watched, or -1
    cdef vector[Watch] watches
    cdef vector[uint64_t] once, twice  # summaries of the words that wholly fail
    cdef vector[int32_t] candidates
    cdef vector[uint64_t] near, far  # by candidate: cases that fail once, and twice
    cdef ordered_set[vector[int32_t]] seen
    cdef int32_t label
    cdef double cover, errors, baseline
    cdef int64_t work

    def __cinit__(self, Pool pool, Tree tree, Confidence confidence):
        self.pool, self.cases, self.tree = pool, pool.cases, tree
        self.confidence = confidence
        reached = np.flatnonzero(tree.weighted_n_node_samples)[1:].astype(np.int32)
        outcomes = Outcomes(tree, reached, self.cases.data.n_categories)
        self.covers = Covers(self.cases, outcomes)
        self.tightest.resize(2 * <size_t>tree.n_features, -1)
        self.dormant.resize(2 * <size_t>tree.n_features)

    cdef int walk(self) except -1 nogil:
        cdef int32_t parent = 0, child = self.tree.nodes[0].first_child
        cdef const Node* node
        while True:
            node = &self.tree.nodes[parent]
            if child < node.first_child + node.n_children:
                if not at_least(self.tree.nodes[child].weight, 1, self.tree.tolerance):
                    child += 1
                    continue
                self._enter(node, child)
                parent, child = child, self.tree.nodes[child].first_child
                if self.tree.nodes[parent].kind == LEAF:
                    self._simplify(self.tree.nodes[parent].label)
            elif self.path.empty():
                return 0
            else:
                child = parent + 1
                self._leave()
                parent = 0 if self.path.empty() else self.path.back().node

    cdef int _enter(self, const Node* test, int32_t child) except -1 nogil:
        cdef Step step
        cdef int32_t branch = child - test.first_child
        step.node, step.chain, step.looser = child, -1, -1
        self.covers.acquire(child, &step.cover)
        if test.kind == THRESHOLD and branch < 2:
            step.chain = 2 * test.feature + branch
            step.looser = self.tightest[step.chain]
            self.tightest[step.chain] = self.path.size()
        self.path.push_back(step)
        return 0

    cdef int _leave(self) except -1 nogil:
        cdef Step step = self.path.back()
        self.path.pop_back()
        self.covers.release(step.node)
        if step.chain >= 0:
            self.tightest[step.chain] = step.looser
        return 0

    cdef int _watch(self, int32_t depth) except -1 nogil:
        cdef const Step* step = &self.path[depth]
        self.watches.push_back(Watch(step.cover, 0.0, 0.0, depth))
        if step.chain >= 0:
            self.dormant[step.chain] = step.looser
        return 0

    cdef int _simplify(self, int32_t label) except -1 nogil:
        cdef int32_t depth, chain, weakest
        cdef Watch dropped
        self.label, self.cover, self.errors = label, 0.0, 0.0
        self.baseline = 1 - (self.cases.class_weights[label] + 1) / (
            self.cases.weight + 2
        )
        self.watches.clear()
        for depth in range(<int32_t>self.path.size()):
            chain = self.path[depth].chain
            if chain < 0 or self.tightest[chain] == depth:
                self._watch(depth)
                if self.path[depth].looser >= 0:
                    self._watch(self.path[depth].looser)
        self._count(NULL)
        while True:
            weakest = self._weakest()
            if weakest < 0:
                return self._keep()
            dropped = self.watches[weakest]
            self.watches[weakest] = self.watches.back()
            self.watches.pop_back()
            if self.watches.empty():
                return 0
            chain = self.path[dropped.depth].chain
            if chain >= 0 and self.dormant[chain] >= 0:
                self._watch(self.dormant[chain])
            self.cover += dropped.cover_added
            self.errors += dropped.errors_added
            self._count(&dropped.cover)

    cdef double _error_rate(self, double cover, double errors) noexcept nogil:
        if cover == 0:
            return self.baseline
        return estimated_errors(&self.confidence, cover, errors) / cover

    cdef int32_t _weakest(self) noexcept nogil:
        """Return the watch whose condition should be dropped, or -1."""
        cdef double own_rate = self._error_rate(self.cover, self.errors)
        cdef double observed = self.errors / self.cover if self.cover else 0.0
        cdef double cover, errors, rate, lowest = INFINITY
        cdef int32_t index, weakest = -1, deepest = -1
        cdef bint drops = False
        cdef const Watch* watch
        for index in range(<int32_t>self.watches.size()):
            watch, rate = &self.watches[index], own_rate
            if watch.cover_added:
                cover = self.cover + watch.cover_added
                errors = self.errors + watch.errors_added
                rate = self._error_rate(cover, errors)
                drops |= errors / cover <= observed
            if rate < lowest or rate == lowest and watch.depth > deepest:
                lowest, weakest, deepest = rate, index, watch.depth
        return weakest if drops or lowest <= own_rate else -1

    cdef int _find_candidates(self, const Cover* dropped, bint exact) except -1 nogil:
        """List the words that may hold near misses, or if exact, covered cases."""
        cdef int32_t n_summaries = self.cases.n_summaries, index
        self.once.assign(n_summaries, 0)
        self.twice.assign(n_summaries, 0)
        cdef uint64_t* once = self.once.data()
        cdef uint64_t* twice = self.twice.data()
        cdef const uint64_t* some_meet
        cdef uint64_t left
        cdef size_t position
        for position in range(self.watches.size()):
            some_meet = self.watches[position].cover.some_meet
            for index in range(n_summaries):
                twice[index] |= once[index] & ~some_meet[index]
                once[index] |= ~some_meet[index]
        twice[n_summaries - 1] |= ~bits_below(
            self.cases.n_words - 64 * (n_summaries - 1)
        )
        self.candidates.clear()
        for index in range(n_summaries):
            left = ~(once[index] if exact else twice[index])
            if dropped:
                left &= dropped.some_fail[index]
            while left:
                self.candidates.push_back(64 * index + take_bit(&left))
        return poll(
            &self.work,
            self.watches.size() * (8 + n_summaries + self.candidates.size()),
        )

    cdef int _test_candidates(self, const Cover* dropped) except -1 nogil:
        """Mark the cases that fail at least once, and at least twice.

        Those that met a dropped condition were counted before, and are marked as both.
        """
        cdef int32_t count = self.candidates.size(), index
        cdef const int32_t* candidates = self.candidates.data()
        self.near.assign(count, 0)
        self.far.assign(count, 0)
        cdef uint64_t* near = self.near.data()
        cdef uint64_t* far = self.far.data()
        cdef const uint64_t* words
        cdef uint64_t fails
        cdef size_t position
        if dropped:
            for index in range(count):
                near[index] = far[index] = dropped.words[candidates[index]]
        if count:
            fails = ~bits_below(self.cases.count - 64 * candidates[count - 1])
            near[count - 1] |= fails
            far[count - 1] |= fails
        for position in range(self.watches.size()):
            words = self.watches[position].cover.words
            for index in range(count):
                fails = ~words[candidates[index]]
                far[index] |= near[index] & fails
                near[index] |= fails
        return 0

    cdef int _count(self, const Cover* dropped) except -1 nogil:
        """Count a new rule's cover and near misses, or the near misses after a drop."""
        cdef bint alone = self.watches.size() == 1
        self._find_candidates(dropped, alone)
        self._test_candidates(dropped)
        cdef int32_t word
        cdef uint64_t misses, bits, wrong
        cdef size_t index
        cdef Watch* watch
        for index in range(self.candidates.size()):
            if not ~self.far[index]:
                continue
            word = self.candidates[index]
            wrong = ~of_class(self.cases, word, self.label)
            bits = ~self.near[index]
            if bits and not dropped:
                self.cover += weigh(self.cases, word, bits)
                self.errors += weigh(self.cases, word, bits & wrong)
            misses = self.near[index] & ~self.far[index]
            watch = self.watches.data()
            while misses:
                bits = misses & ~watch.cover.words[word]
                if bits:
                    misses ^= bits
                    watch.cover_added += weigh(self.cases, word, bits)
                    watch.errors_added += weigh(self.cases, word, bits & wrong)
                watch += 1
        if alone:  # Every case that it does not cover is a near miss.
            watch = self.watches.data()
            watch.cover_added = self.cases.weight - self.cover
            watch.errors_added = (
                self.cases.weight - self.cases.class_weights[self.label] - self.errors
            )
        return 0

    cdef int _keep(self) except -1 nogil:
        """Add the rule to the pool, unless it is poor or is there already."""
        cdef double rate = self._error_rate(self.cover, self.errors)
        cdef vector[int32_t] depths, key
        cdef size_t index
        cdef int32_t depth
        if rate >= self.baseline:
            return 0
        for index in range(self.watches.size()):
            depth = self.watches[index].depth
            depths.push_back(depth)
            key.push_back(self.covers.outcomes.of_node[self.path[depth].node])
        sort(key.begin(), key.end())
        key.push_back(self.label)
        if not self.seen.insert(key).second:
            return 0

        self.pool.rules.resize(self.pool.rules.size() + 1)
        cdef Rule* rule = &self.pool.rules.back()
        rule.label, rule.error_rate = self.label, rate
        rule.cover, rule.errors = self.cover, self.errors
        sort(depths.begin(), depths.end())
        for depth in depths:
            rule.nodes.push_back(self.path[depth].node)
        if rate <= USELESS_RATE:
            self._find_candidates(NULL, True)
            self._test_candidates(NULL)
            for index in range(self.candidates.size()):
                if ~self.near[index]:
                    rule.words.push_back(
                        Word(~self.near[index], self.candidates[index])
                    )
        return 0
