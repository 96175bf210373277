"""Turns each path of a tree into a rule, and drops the conditions that do not help.

A case that fails just one of a rule's conditions is a *near miss* of that condition:
dropping it would add its near misses to the cover. After a drop, only the cases that
failed the dropped condition can become near misses, so only they are looked at.

The lower bounds that a path puts on a feature form a *chain*, each implying those
above it, and so do the upper bounds. Only the last two of a chain are *active*: the
others have no near misses, and the deeper condition wins a tie, so they cannot be
dropped sooner. A path of thousands of tests then costs little more for each drop than a
short one. A condition that is in no chain is active until it is dropped.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libcpp.algorithm cimport sort
from libcpp.set cimport set as ordered_set

import numpy as np

from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.basics.tolerances cimport at_least
from sklearn_c45._kernels.data.weighted_dataset cimport WeightedDataset
from sklearn_c45._kernels.model.tree cimport LEAF, THRESHOLD, Node, Tree
from sklearn_c45._kernels.pruning.estimates cimport Confidence, estimated_errors
from sklearn_c45._kernels.rules.bits cimport bits_below, take_bit
from sklearn_c45._kernels.rules.conditions cimport ConditionSet
from sklearn_c45._kernels.rules.covers cimport Cover, Covers, of_class, weigh

# A rule with a higher pessimistic error rate counts as covering nothing.
cdef double USELESS_RATE = 0.7
cdef uint64_t ALL_BITS = ~<uint64_t>0

cdef struct PathCondition:
    Cover cover
    int32_t node
    int32_t chain  # -1 if it is in none
    int32_t looser  # the depth of the condition before it in its chain, or -1

cdef struct ActiveCondition:
    Cover cover
    double cover_added, errors_added  # by its near misses
    int32_t depth


@cython.final
cdef class Pool:
    """The distinct rules that the paths of a tree give, from left to right."""

    def __cinit__(self, Tree tree not None, WeightedDataset data not None, confidence):
        self.cases = OrderedCases(tree, data)
        cdef Simplifier simplifier = Simplifier(self, tree, confidence)
        with nogil:
            simplifier.simplify_paths()

    cdef int check_rules(self, const int32_t[::1] numbers) except -1:
        """Raise unless each number is that of a rule in the pool."""
        cdef Py_ssize_t position
        for position in range(numbers.shape[0]):
            if not 0 <= numbers[position] < <int64_t>self.rules.size():
                raise ValueError(f"There is no rule {numbers[position]}.")
        return 0

    def describe(self):
        """Return a dict of arrays with an entry for each rule, and the conditions.

        The conditions are one array of nodes: ``n_conditions`` for each rule in turn.
        """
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
    """Adds the simplified rule of each path to a pool."""

    cdef Pool pool
    cdef OrderedCases cases
    cdef Tree tree
    cdef Covers covers
    cdef Confidence confidence
    cdef vector[PathCondition] path
    cdef vector[int32_t] tightest  # by chain: its last condition's depth, or -1
    cdef vector[int32_t] next_inactive  # by chain: the next depth to activate, or -1
    cdef vector[ActiveCondition] active
    # A bit for each word. It is set if at least one active condition, or at least two,
    # are met by none of the word's cases.
    cdef vector[uint64_t] empty_once, empty_twice
    cdef vector[int32_t] words_to_test
    # For each of those words: the cases that fail at least one condition, or two.
    cdef vector[uint64_t] fail_once, fail_twice
    cdef ordered_set[vector[int32_t]] seen  # the conditions and class of each rule
    # Of the current rule:
    cdef int32_t label
    cdef double cover, errors
    cdef double default_rate  # the error rate of predicting its class for every case
    cdef int64_t work

    def __cinit__(self, Pool pool, Tree tree, Confidence confidence):
        self.pool, self.cases, self.tree = pool, pool.cases, tree
        self.confidence = confidence
        # Take the nodes that have cases, except the root, to which no condition leads.
        reached = np.flatnonzero(tree.weighted_n_node_samples)[1:].astype(np.int32)
        conditions = ConditionSet(tree, reached, self.cases.data.n_categories)
        self.covers = Covers(self.cases, conditions)
        # Each feature has two chains: of upper bounds, and of lower bounds.
        self.tightest.resize(2 * <size_t>tree.n_features, -1)
        self.next_inactive.resize(2 * <size_t>tree.n_features)

    cdef int simplify_paths(self) except -1 nogil:
        """Go through the tree depth first, and simplify the path to each leaf.

        Branches with less than one case are skipped.
        """
        # `parent` is the node at the end of the path, at first the root. `child` is the
        # next of its children to visit.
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
                # Go back up, and on to the next sibling: siblings are neighbours.
                child = parent + 1
                self._leave()
                parent = 0 if self.path.empty() else self.path.back().node

    cdef int _enter(self, const Node* test, int32_t child) except -1 nogil:
        """Append to the path the condition that leads to a child."""
        cdef PathCondition condition
        cdef int32_t branch = child - test.first_child
        condition.node, condition.chain, condition.looser = child, -1, -1
        self.covers.acquire(child, &condition.cover)
        if test.kind == THRESHOLD and branch < 2:
            # Branch 0 is an upper bound and branch 1 a lower bound, each with its own
            # chain. A third branch, for missing values, is in no chain.
            condition.chain = 2 * test.feature + branch
            condition.looser = self.tightest[condition.chain]
            self.tightest[condition.chain] = self.path.size()
        self.path.push_back(condition)
        return 0

    cdef int _leave(self) except -1 nogil:
        """Remove the path's last condition."""
        cdef PathCondition condition = self.path.back()
        self.path.pop_back()
        self.covers.release(condition.node)
        if condition.chain >= 0:
            self.tightest[condition.chain] = condition.looser
        return 0

    cdef int _activate(self, int32_t depth) except -1 nogil:
        """Make the path's condition at this depth active, with no near misses yet."""
        cdef const PathCondition* condition = &self.path[depth]
        self.active.push_back(ActiveCondition(condition.cover, 0.0, 0.0, depth))
        if condition.chain >= 0:
            self.next_inactive[condition.chain] = condition.looser
        return 0

    cdef int _simplify(self, int32_t label) except -1 nogil:
        """Drop conditions from the path's rule while that helps, then pool it.

        `label` is the class that the rule predicts. A rule that loses all its
        conditions is discarded.
        """
        cdef int32_t depth, chain, weakest
        cdef ActiveCondition dropped
        self.label, self.cover, self.errors = label, 0.0, 0.0
        # The class's share is smoothed by Laplace's rule.
        self.default_rate = 1 - (self.cases.class_weights[label] + 1) / (
            self.cases.weight + 2
        )
        self.active.clear()
        for depth in range(<int32_t>self.path.size()):
            chain = self.path[depth].chain
            # Activate each condition that is in no chain, and the last two of each
            # chain.
            if chain < 0 or self.tightest[chain] == depth:
                self._activate(depth)
                if self.path[depth].looser >= 0:
                    self._activate(self.path[depth].looser)
        # NULL says that no condition has been dropped yet.
        self._count_near_misses(NULL)
        while True:
            weakest = self._choose_drop()
            if weakest < 0:
                return self._add_to_pool()
            dropped = self.active[weakest]
            self.active[weakest] = self.active.back()
            self.active.pop_back()
            if self.active.empty():
                return 0
            chain = self.path[dropped.depth].chain
            if chain >= 0 and self.next_inactive[chain] >= 0:
                self._activate(self.next_inactive[chain])
            self.cover += dropped.cover_added
            self.errors += dropped.errors_added
            self._count_near_misses(&dropped.cover)

    cdef double _error_rate(self, double cover, double errors) noexcept nogil:
        """Return the pessimistic error rate of a rule."""
        if cover == 0:
            return self.default_rate
        return estimated_errors(&self.confidence, cover, errors) / cover

    cdef int32_t _choose_drop(self) noexcept nogil:
        """Return the position in `active` of the condition to drop, or -1 for none.

        The candidate is the condition without which the pessimistic error rate is
        lowest; on a tie, the deepest. It is dropped if that rate is no higher than now,
        or if dropping any one condition would add cases without raising the observed
        error rate.
        """
        cdef double own_rate = self._error_rate(self.cover, self.errors)
        cdef double observed = self.errors / self.cover if self.cover else 0.0
        cdef double cover, errors, rate, lowest = INFINITY
        cdef int32_t index, weakest = -1, deepest = -1
        cdef bint drops = False
        cdef const ActiveCondition* condition
        for index in range(<int32_t>self.active.size()):
            condition, rate = &self.active[index], own_rate
            if condition.cover_added:
                cover = self.cover + condition.cover_added
                errors = self.errors + condition.errors_added
                rate = self._error_rate(cover, errors)
                drops |= errors / cover <= observed
            if rate < lowest or (rate == lowest and condition.depth > deepest):
                lowest, weakest, deepest = rate, index, condition.depth
        return weakest if drops or lowest <= own_rate else -1

    cdef int _find_words(self, const Cover* dropped, bint covered_only) except -1 nogil:
        """List the words that may hold covered cases or near misses.

        A *word* is 64 cases, and a *summary* has a bit for each word: see covers.pyx. A
        word has no near miss if all its cases fail two conditions, and no covered case
        if they all fail one. With `covered_only`, near misses are not sought. After a
        drop, only words in which some case failed `dropped` are listed.

        `dropped` is the cover of the condition just dropped, or NULL if there is none.
        """
        cdef int32_t n_summaries = self.cases.n_summaries, index
        self.empty_once.assign(n_summaries, 0)
        self.empty_twice.assign(n_summaries, 0)
        cdef uint64_t* empty_once = self.empty_once.data()
        cdef uint64_t* empty_twice = self.empty_twice.data()
        cdef const uint64_t* some_meet
        cdef uint64_t candidates
        cdef size_t position
        for position in range(self.active.size()):
            some_meet = self.active[position].cover.some_meet
            for index in range(n_summaries):
                empty_twice[index] |= empty_once[index] & ~some_meet[index]
                empty_once[index] |= ~some_meet[index]
        # The bits past the last word are ruled out.
        empty_twice[n_summaries - 1] |= ~bits_below(
            self.cases.n_words - 64 * (n_summaries - 1)
        )
        self.words_to_test.clear()
        for index in range(n_summaries):
            candidates = ~(empty_once[index] if covered_only else empty_twice[index])
            if dropped:
                candidates &= dropped.some_fail[index]
            while candidates:
                self.words_to_test.push_back(64 * index + take_bit(&candidates))
        return poll(
            &self.work,
            self.active.size() * (8 + n_summaries + self.words_to_test.size()),
        )

    cdef int _mark_failures(self, const Cover* dropped) except -1 nogil:
        """Fill `fail_once` and `fail_twice` for the listed words.

        Cases that met a dropped condition were counted before, and are marked in both.

        `dropped` is that condition's cover, or NULL if there is none.
        """
        cdef int32_t count = self.words_to_test.size(), index
        cdef const int32_t* words_to_test = self.words_to_test.data()
        self.fail_once.assign(count, 0)
        self.fail_twice.assign(count, 0)
        cdef uint64_t* fail_once = self.fail_once.data()
        cdef uint64_t* fail_twice = self.fail_twice.data()
        cdef const uint64_t* words
        cdef uint64_t fails
        cdef size_t position
        if dropped:
            for index in range(count):
                fail_once[index] = dropped.words[words_to_test[index]]
                fail_twice[index] = fail_once[index]
        if count:  # The bits past the last case count as failures.
            fails = ~bits_below(self.cases.count - 64 * words_to_test[count - 1])
            fail_once[count - 1] |= fails
            fail_twice[count - 1] |= fails
        for position in range(self.active.size()):
            words = self.active[position].cover.words
            for index in range(count):
                fails = ~words[words_to_test[index]]
                # A case that had failed before has now failed at least twice.
                fail_twice[index] |= fail_once[index] & fails
                fail_once[index] |= fails
        return 0

    cdef int _count_near_misses(self, const Cover* dropped) except -1 nogil:
        """Add to each active condition the weight of its new near misses.

        `dropped` is the cover of the condition just dropped. For a new rule it is NULL,
        and the rule's own cover and errors are counted too.
        """
        cdef bint alone = self.active.size() == 1
        # A lone condition's near misses are found by subtraction, at the end.
        self._find_words(dropped, alone)
        self._mark_failures(dropped)
        cdef int32_t word
        cdef uint64_t misses, bits, wrong
        cdef size_t index
        cdef ActiveCondition* condition
        for index in range(self.words_to_test.size()):
            if self.fail_twice[index] == ALL_BITS:
                continue
            word = self.words_to_test[index]
            wrong = ~of_class(self.cases, word, self.label)
            bits = ~self.fail_once[index]
            if bits and not dropped:
                self.cover += weigh(self.cases, word, bits)
                self.errors += weigh(self.cases, word, bits & wrong)
            misses = self.fail_once[index] & ~self.fail_twice[index]
            condition = self.active.data()
            while misses:  # Each goes to the one condition that it fails.
                bits = misses & ~condition.cover.words[word]
                if bits:
                    misses ^= bits
                    condition.cover_added += weigh(self.cases, word, bits)
                    condition.errors_added += weigh(self.cases, word, bits & wrong)
                condition += 1
        if alone:  # Every case that it does not cover is a near miss.
            condition = self.active.data()
            condition.cover_added = self.cases.weight - self.cover
            condition.errors_added = (
                self.cases.weight - self.cases.class_weights[self.label] - self.errors
            )
        return 0

    cdef int _add_to_pool(self) except -1 nogil:
        """Add the rule to the pool, unless it is poor or is there already."""
        cdef double rate = self._error_rate(self.cover, self.errors)
        cdef vector[int32_t] depths, key
        cdef size_t index
        cdef int32_t depth
        if rate >= self.default_rate:
            return 0
        for index in range(self.active.size()):
            depth = self.active[index].depth
            depths.push_back(depth)
            key.push_back(self.covers.conditions.of_node[self.path[depth].node])
        # The key ignores the order of the conditions, and which nodes they came from.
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
            # Store the covered cases: NULL is no dropped condition, and True asks for
            # no near misses.
            self._find_words(NULL, True)
            self._mark_failures(NULL)
            for index in range(self.words_to_test.size()):
                if self.fail_once[index] != ALL_BITS:
                    rule.words.push_back(
                        Word(~self.fail_once[index], self.words_to_test[index])
                    )
        return 0
