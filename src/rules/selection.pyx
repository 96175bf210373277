"""Chooses the rules of one class that describe its cases in the fewest bits.

A subset's *length* is the bits that state its rules, and those that mark its false
positives and false negatives. A *move* adds or removes one rule.

Each rule keeps its *delta*: the weight that the subset would newly cover, or cease to
cover, by that rule's move. A move is then scored without a look at the data, and making
it touches only the rule's own atoms (see atoms.pyx).
"""

cimport cython
from libc.math cimport INFINITY, log2
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy
from libcpp.algorithm cimport partial_sort
from libcpp.pair cimport pair
from libcpp.vector cimport vector

import numpy as np

from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.rules.atoms cimport Atoms, CoveredWeight
from sklearn_c45._kernels.rules.bits cimport HASH_MULTIPLIER, lowest_bit
from sklearn_c45._kernels.rules.covers cimport OrderedCases
from sklearn_c45._kernels.rules.pool cimport Pool

cpdef enum:
    MAX_TRIED_IN_FULL = 10  # the most rules of which every subset may be tried
    # Scoring every rule for each move is quadratic. With more rules than this, the best
    # few of the improving moves are made between one scoring and the next.
    MAX_MOVED_SINGLY = 2048

cdef enum:
    FOUND_PER_MOVE_MADE = 16  # `_move_several` makes one in this many of those found
    CACHE_BITS = 11  # of the size of the cache in `_exception_bits`

cdef double IMPOSSIBLE = 1e6  # the bits charged for an outcome of probability 0
# As in C4.5rules, the bits of the rules count half, since features are often redundant.
cdef double THEORY_WEIGHT = 0.5
cdef double GOLDEN_FRACTION = 0.6180339887  # mixes two weights into one key

cdef struct AtomState:
    int32_t n_chosen  # of the rules that cover it
    # The XOR of the chosen rules' numbers. A second XOR takes a number out again, so
    # when just one rule is chosen, this is its number.
    int32_t chosen_xor

cdef struct CachedBits:
    CoveredWeight covered
    double bits


cdef inline double marking_cost(
    double cases, double marked, double expected
) noexcept nogil:
    """Return the bits that say which of some cases are marked.

    All three arguments are weights. The code is the best one for `expected` marked
    cases out of `cases`, and `marked` is how many there really are.
    """
    if expected == 0:
        return 0.0 if marked == 0 else IMPOSSIBLE
    if expected >= cases:
        return 0.0 if marked == cases else IMPOSSIBLE
    cdef double share = expected / cases
    return -marked * log2(share) - (cases - marked) * log2(1 - share)


cdef inline void add(
    CoveredWeight* total, CoveredWeight part, double sign
) noexcept nogil:
    """Add `part` to `total`, or subtract it if `sign` is -1."""
    total.right += sign * part.right
    total.wrong += sign * part.wrong


@cython.final
cdef class Selector:
    """Searches among subsets of a pool's rules, one class at a time."""

    cdef Pool pool
    cdef OrderedCases cases
    cdef int64_t work
    # Of the class:
    cdef int32_t label, n_rules
    cdef vector[double] costs, subset_costs  # by rule; by size of subset
    cdef Atoms atoms
    cdef vector[CachedBits] cache
    # Of the subset:
    cdef vector[uint8_t] chosen
    cdef vector[AtomState] states  # by atom
    cdef vector[CoveredWeight] deltas  # by rule
    cdef CoveredWeight covered
    cdef double cost
    cdef int32_t size

    def __cinit__(self, Pool pool not None):
        self.pool, self.cases = pool, pool.cases
        self.atoms = Atoms(pool)

    def choose(
        self,
        const int32_t[::1] rules not None,
        const double[::1] costs not None,
        starts,
    ):
        """Return a mask of the rules to keep, among those of one class.

        ``rules`` has their numbers in the pool, and ``costs`` the bits that state each.
        Sums of the costs must be exact, as they are added and subtracted many times.
        ``starts`` has the mask from which each local search begins. With None, every
        subset is tried.
        """
        self.pool.check_rules(rules)
        if not 0 < len(rules) == len(costs):
            raise ValueError("There must be one cost for each rule.")
        if starts is None and len(rules) > MAX_TRIED_IN_FULL:
            raise ValueError("There are too many rules to try every subset.")
        self.n_rules, self.label = len(rules), self.pool.rules[rules[0]].label
        self.costs.assign(&costs[0], &costs[0] + self.n_rules)
        cdef uint8_t[::1] best = np.zeros(self.n_rules, np.uint8)
        cdef const uint8_t[:, ::1] masks
        with nogil:
            self._prepare(&rules[0])
        if starts is None:
            with nogil:
                self._try_all(&best[0])
        else:
            masks = np.ascontiguousarray(starts, np.uint8).reshape(-1, self.n_rules)
            with nogil:
                self._search(masks, &best[0])
        return best.base.view(bool)

    cdef int _prepare(self, const int32_t* rules) except -1 nogil:
        """Find the atoms of a class's rules, and reset what depends on the class."""
        cdef int32_t size
        self.atoms.find(rules, self.n_rules)
        # The order of n rules is free, which saves log2(n!) bits.
        self.subset_costs.assign(1, 0.0)
        for size in range(1, self.n_rules + 2):
            self.subset_costs.push_back(self.subset_costs.back() - log2(size))
        # No subset covers a weight of -1, so these entries count as empty.
        self.cache.assign(1 << CACHE_BITS, CachedBits(CoveredWeight(-1.0, -1.0), 0.0))
        return 0

    cdef int _start(self, const uint8_t* mask) except -1 nogil:
        """Make the subset that of a mask, and compute its cover and all deltas."""
        cdef int32_t rule, number
        cdef int64_t index
        cdef AtomState* atom
        cdef const int64_t* starts = self.atoms.rule_starts.data()
        self.chosen.resize(self.n_rules)
        self.deltas.assign(self.n_rules, CoveredWeight(0.0, 0.0))
        self.states.assign(self.atoms.weights.size(), AtomState(0, 0))
        self.covered, self.cost, self.size = CoveredWeight(0.0, 0.0), 0.0, 0
        for rule in range(self.n_rules):
            self.chosen[rule] = mask[rule] != 0
            if not mask[rule]:
                continue
            self.cost += self.costs[rule]
            self.size += 1
            for index in range(starts[rule], starts[rule + 1]):
                atom = &self.states[self.atoms.of_rules[index]]
                atom.n_chosen += 1
                atom.chosen_xor ^= rule
        for number in range(<int32_t>self.states.size()):
            atom = &self.states[number]
            if atom.n_chosen:
                add(&self.covered, self.atoms.weights[number], 1)
            # No single move can uncover an atom that two chosen rules cover.
            if atom.n_chosen < 2:
                self._update_deltas(number, 1)
        return poll(&self.work, self.atoms.of_rules.size())

    cdef inline void _update_deltas(self, int32_t atom, double sign) noexcept nogil:
        """Add an atom's weight to the deltas that include it; subtract if `sign` is -1.

        At most one of the atom's rules may be chosen. If one is, only its removal would
        uncover the atom. If none is, adding any of them would cover it.
        """
        cdef CoveredWeight weights = self.atoms.weights[atom]
        cdef CoveredWeight* deltas = self.deltas.data()
        cdef int64_t index
        if self.states[atom].n_chosen:
            add(&deltas[self.states[atom].chosen_xor], weights, sign)
            return
        for index in range(self.atoms.starts[atom], self.atoms.starts[atom + 1]):
            add(&deltas[self.atoms.rules[index]], weights, sign)

    cdef int _flip(self, int32_t rule) except -1 nogil:
        """Add a rule to the subset or remove it, and update the other rules' deltas."""
        cdef bint is_removed = self.chosen[rule]
        # The sign is 1 to add the rule, and -1 to remove it.
        cdef int32_t sign = 1 - 2 * is_removed, number
        cdef CoveredWeight delta = self.deltas[rule]
        cdef AtomState* atoms = self.states.data()
        cdef const int32_t* numbers = self.atoms.of_rules.data()
        cdef int64_t index, first = self.atoms.rule_starts[rule]
        cdef int64_t stop = self.atoms.rule_starts[rule + 1]
        # Without this rule, an atom counts in the other rules' deltas if fewer than two
        # of them are chosen. So removing the rule adds such atoms (1), and adding it
        # takes them out (-1).
        if is_removed:
            for index in range(first, stop):
                number = numbers[index]
                atoms[number].n_chosen -= 1
                atoms[number].chosen_xor ^= rule
                if atoms[number].n_chosen < 2:
                    self._update_deltas(number, 1)
        else:
            for index in range(first, stop):
                number = numbers[index]
                if atoms[number].n_chosen < 2:
                    self._update_deltas(number, -1)
                atoms[number].n_chosen += 1
                atoms[number].chosen_xor ^= rule
        # Undoing the move would affect the same cases, so the rule's own delta stays.
        self.deltas[rule], self.chosen[rule] = delta, not is_removed
        add(&self.covered, delta, sign)
        self.cost += sign * self.costs[rule]
        self.size += sign
        return poll(&self.work, 4 * (stop - first))

    cdef inline double _exception_bits(self, CoveredWeight covered) noexcept nogil:
        """Return the bits that mark the false positives and the false negatives.

        Caching them makes fitting rules 1.2 times as fast on 100,000 noisy rows.
        """
        # Hash the two weights: mix them into one double, multiply its bit pattern, and
        # take the highest CACHE_BITS bits as the position in the cache.
        cdef double mixed = covered.right + GOLDEN_FRACTION * covered.wrong
        cdef uint64_t key
        memcpy(&key, &mixed, sizeof(key))
        cdef CachedBits* cached = &self.cache[
            (key * HASH_MULTIPLIER) >> (64 - CACHE_BITS)
        ]
        if (
            cached.covered.right == covered.right
            and cached.covered.wrong == covered.wrong
        ):
            return cached.bits
        cdef double inside = covered.right + covered.wrong
        cdef double outside = self.cases.weight - inside
        cdef double missed = self.cases.class_weights[self.label] - covered.right
        # The larger side, covered or not, is coded as if it held half of all the
        # errors. The smaller side is coded with its true number of errors.
        cdef double mean = (covered.wrong + missed) / 2
        cdef bint covers_most = inside > outside
        cached.covered = covered
        cached.bits = marking_cost(
            inside, covered.wrong, mean if covers_most else covered.wrong
        ) + marking_cost(outside, missed, missed if covers_most else mean)
        return cached.bits

    cdef inline double _length(
        self, double cost, int32_t size, CoveredWeight covered
    ) noexcept nogil:
        """Return a subset's description length, less the part that all share.

        The subset has `size` rules, which together take `cost` bits to state.
        """
        cdef double theory_bits = cost + self.subset_costs[size]
        return THEORY_WEIGHT * theory_bits + self._exception_bits(covered)

    cdef inline double _length_now(self) noexcept nogil:
        """Return the length of the current subset."""
        return self._length(self.cost, self.size, self.covered)

    cdef inline double _length_after(self, int32_t rule) noexcept nogil:
        """Return the length that the subset would have after a rule's move."""
        # The sign is 1 if the move adds the rule, and -1 if it removes it.
        cdef int32_t sign = 1 - 2 * self.chosen[rule]
        cdef CoveredWeight covered = self.covered
        add(&covered, self.deltas[rule], sign)
        return self._length(
            self.cost + sign * self.costs[rule], self.size + sign, covered
        )

    cdef int _try_all(self, uint8_t* best) except -1 nogil:
        """Write the best of all subsets to `best`, which must start as all 0.

        They are taken in Gray code order, in which each is one move from the last.
        """
        cdef int32_t step, rule, subset, best_subset = 0  # subsets are bit masks
        self._start(best)
        cdef double length, shortest = self._length_now()
        for step in range(1, 1 << self.n_rules):
            # The Gray code of `step` differs from the last in `step`'s lowest set bit.
            self._flip(lowest_bit(step))
            # `step ^ (step >> 1)` is that Gray code. Its bit r tells if rule r is
            # chosen.
            subset, length = step ^ (step >> 1), self._length_now()
            if length < shortest or (length == shortest and subset < best_subset):
                shortest, best_subset = length, subset
        for rule in range(self.n_rules):
            best[rule] = (best_subset >> rule) & 1
        return 0

    cdef int _search(self, const uint8_t[:, ::1] masks, uint8_t* best) except -1 nogil:
        """Search from each row of `masks`, and write the best subset found to `best`.

        A search makes moves that shorten the description until there are none.
        """
        cdef double shortest = INFINITY
        cdef Py_ssize_t search
        for search in range(masks.shape[0]):
            self._start(&masks[search, 0])
            while (
                self._move_one() if self.n_rules <= MAX_MOVED_SINGLY
                else self._move_several()
            ):
                poll(&self.work, 4 * <int64_t>self.n_rules)
            if self._length_now() < shortest:
                shortest = self._length_now()
                memcpy(best, self.chosen.data(), self.n_rules)
        return 0

    cdef int _move_one(self) except -1 nogil:
        """Make the move that shortens the description most; tell if there was one."""
        cdef double length, shortest = self._length_now()
        cdef int32_t rule, best = -1
        for rule in range(self.n_rules):
            length = self._length_after(rule)
            if length < shortest:
                shortest, best = length, rule
        if best >= 0:
            self._flip(best)
        return best >= 0

    cdef int _move_several(self) except -1 nogil:
        """Make the best few improving moves; tell if there were any."""
        cdef vector[pair[double, int32_t]] moves
        cdef double length, now = self._length_now()
        cdef int32_t rule
        cdef size_t index
        for rule in range(self.n_rules):
            length = self._length_after(rule)
            if length < now:
                moves.push_back(pair[double, int32_t](length, rule))
        if moves.empty():
            return False
        # Adding 1 makes sure of at least one move.
        cdef size_t count = 1 + moves.size() // FOUND_PER_MOVE_MADE
        partial_sort(moves.begin(), moves.begin() + count, moves.end())
        for index in range(count):
            # The moves just made may have spoilt this one, so score it again.
            if self._length_after(moves[index].second) < self._length_now():
                self._flip(moves[index].second)
        return True
