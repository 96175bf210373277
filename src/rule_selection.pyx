"""Chooses the rules of one class that describe its cases in the fewest bits.

Cases that the same rules cover are merged into one *atom*. Each rule keeps its *stake*:
the weight whose cover would change if the rule were added or removed. A move is then
scored without a look at the data, and making it touches only the rule's own atoms.
"""

cimport cython
from libc.math cimport INFINITY, log2
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy
from libcpp.algorithm cimport partial_sort
from libcpp.pair cimport pair
from libcpp.vector cimport vector

import numpy as np

from sklearn_c45._kernels.bits cimport lowest_bit, take_bit
from sklearn_c45._kernels.covers cimport Cases
from sklearn_c45._kernels.interrupts cimport poll
from sklearn_c45._kernels.rule_pool cimport Pool, Word

cpdef enum:
    MOST_TRIED_IN_FULL = 10
    # Scoring every rule for each move is quadratic. With more rules than this, the best
    # few of the improving moves are made between one scoring and the next.
    MOST_MOVED_SINGLY = 2048

cdef enum:
    MOVES_FOR_EACH_MADE = 16
    MEMO_BITS = 11

cdef double IMPOSSIBLE = 1e6  # bits

cdef struct Weights:
    double right, wrong  # of the class, and of the others

cdef struct Atom:
    int32_t n_chosen  # of the rules that cover it
    int32_t chosen_xor  # of their numbers, which names the rule if there is one

# A set of rules, as the last of them and the set of the rest.
cdef struct Signature:
    int32_t rule, rest
    int32_t extended  # by the latest rule that split it
    int32_t atom

cdef struct Memo:
    Weights covered
    double bits


cdef inline double marking_cost(
    double cases, double marked, double expected
) noexcept nogil:
    if expected == 0:
        return 0.0 if marked == 0 else IMPOSSIBLE
    if expected >= cases:
        return 0.0 if marked == cases else IMPOSSIBLE
    cdef double share = expected / cases
    return -marked * log2(share) - (cases - marked) * log2(1 - share)


cdef inline void add(Weights* total, Weights part, double sign) noexcept nogil:
    total.right += sign * part.right
    total.wrong += sign * part.wrong


@cython.final
cdef class Selector:
    """Searches among subsets of a pool's rules, one class at a time."""

    cdef Pool pool
    cdef Cases cases
    cdef vector[int32_t] signature_of  # by case; all 0 between classes
    cdef int64_t work
    # Of the class:
    cdef int32_t label, n_rules
    cdef vector[double] costs, subset_costs  # by rule; by size of subset
    cdef vector[Weights] atom_weights
    cdef vector[int64_t] atom_starts, rule_starts
    cdef vector[int32_t] rules_of_atoms, atoms_of_rules
    cdef vector[Memo] memos
    # Of the subset:
    cdef vector[uint8_t] chosen
    cdef vector[Atom] atoms
    cdef vector[Weights] stakes
    cdef Weights covered
    cdef double cost
    cdef int32_t size

    def __cinit__(self, Pool pool not None):
        self.pool, self.cases = pool, pool.cases
        self.signature_of.resize(self.cases.count)

    def choose(
        self,
        const int32_t[::1] rules not None,
        const double[::1] costs not None,
        starts,
    ):
        """Return a mask of the rules to keep, among those of one class.

        ``starts`` has the mask from which each local search begins. With None, every
        subset is tried. Sums of the costs must be exact.
        """
        self.pool.check_rules(rules)
        if not 0 < len(rules) == len(costs):
            raise ValueError("There must be one cost for each rule.")
        if starts is None and len(rules) > MOST_TRIED_IN_FULL:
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
        cdef int32_t size
        self._find_atoms(rules)
        self._list_atoms_of_rules()
        self.subset_costs.assign(1, 0.0)
        for size in range(1, self.n_rules + 2):
            self.subset_costs.push_back(self.subset_costs.back() - log2(size))
        self.memos.assign(1 << MEMO_BITS, Memo(Weights(-1.0, -1.0), 0.0))
        return 0

    cdef int _find_atoms(self, const int32_t* rules) except -1 nogil:
        cdef vector[Signature] signatures
        cdef vector[int32_t] touched
        cdef int32_t rule, case, old, first_new, atom
        cdef Word word
        signatures.push_back(Signature(-1, 0, 0, -1))
        for rule in range(self.n_rules):
            first_new = signatures.size()
            for word in self.pool.rules[rules[rule]].words:
                while word.bits:
                    case = 64 * word.index + take_bit(&word.bits)
                    old = self.signature_of[case]
                    if not old:
                        touched.push_back(case)
                    if signatures[old].extended < first_new:
                        signatures[old].extended = signatures.size()
                        signatures.push_back(Signature(rule, old, 0, -1))
                    self.signature_of[case] = signatures[old].extended
            poll(&self.work, 64 * self.pool.rules[rules[rule]].words.size())
            if signatures.size() + self.cases.count >= <size_t>1 << 31:
                with gil:
                    raise MemoryError("The rules overlap in too many ways.")

        self.atom_weights.clear()
        self.rules_of_atoms.clear()
        self.atom_starts.assign(1, 0)
        for case in touched:
            old = self.signature_of[case]
            self.signature_of[case] = 0
            atom = signatures[old].atom
            if atom < 0:
                atom = signatures[old].atom = self.atom_weights.size()
                self.atom_weights.push_back(Weights(0.0, 0.0))
                while old:
                    self.rules_of_atoms.push_back(signatures[old].rule)
                    old = signatures[old].rest
                self.atom_starts.push_back(self.rules_of_atoms.size())
                poll(&self.work, self.atom_starts.back() - self.atom_starts[atom])
            if self.cases.labels[case] == self.label:
                self.atom_weights[atom].right += self.cases.weights[case]
            else:
                self.atom_weights[atom].wrong += self.cases.weights[case]
        return 0

    cdef int _list_atoms_of_rules(self) except -1 nogil:
        cdef int32_t rule, atom
        cdef int64_t index
        self.rule_starts.assign(self.n_rules + 2, 0)
        for rule in self.rules_of_atoms:
            self.rule_starts[rule + 2] += 1
        for rule in range(self.n_rules):
            self.rule_starts[rule + 2] += self.rule_starts[rule + 1]
        self.atoms_of_rules.resize(self.rules_of_atoms.size())
        for atom in range(<int32_t>self.atom_weights.size()):
            for index in range(self.atom_starts[atom], self.atom_starts[atom + 1]):
                rule = self.rules_of_atoms[index]
                self.atoms_of_rules[self.rule_starts[rule + 1]] = atom
                self.rule_starts[rule + 1] += 1
        return 0

    cdef int _start(self, const uint8_t* mask) except -1 nogil:
        cdef int32_t rule, number
        cdef int64_t index
        cdef Atom* atom
        self.chosen.resize(self.n_rules)
        self.stakes.assign(self.n_rules, Weights(0.0, 0.0))
        self.atoms.assign(self.atom_weights.size(), Atom(0, 0))
        self.covered, self.cost, self.size = Weights(0.0, 0.0), 0.0, 0
        for rule in range(self.n_rules):
            self.chosen[rule] = mask[rule] != 0
            if not mask[rule]:
                continue
            self.cost += self.costs[rule]
            self.size += 1
            for index in range(self.rule_starts[rule], self.rule_starts[rule + 1]):
                atom = &self.atoms[self.atoms_of_rules[index]]
                atom.n_chosen += 1
                atom.chosen_xor ^= rule
        for number in range(<int32_t>self.atoms.size()):
            atom = &self.atoms[number]
            if atom.n_chosen:
                add(&self.covered, self.atom_weights[number], 1)
            if atom.n_chosen < 2:
                self._stake(number, 1)
        return poll(&self.work, self.atoms_of_rules.size())

    cdef inline void _stake(self, int32_t atom, double sign) noexcept nogil:
        """Add or take an atom's weight from the rules that can change its cover."""
        cdef Weights weights = self.atom_weights[atom]
        cdef Weights* stakes = self.stakes.data()
        cdef int64_t index
        if self.atoms[atom].n_chosen:
            add(&stakes[self.atoms[atom].chosen_xor], weights, sign)
            return
        for index in range(self.atom_starts[atom], self.atom_starts[atom + 1]):
            add(&stakes[self.rules_of_atoms[index]], weights, sign)

    cdef int _flip(self, int32_t rule) except -1 nogil:
        cdef bint leaves = self.chosen[rule]
        cdef int32_t sign = 1 - 2 * leaves, number
        cdef Weights stake = self.stakes[rule]
        cdef Atom* atoms = self.atoms.data()
        cdef const int32_t* numbers = self.atoms_of_rules.data()
        cdef int64_t index, first = self.rule_starts[rule]
        cdef int64_t stop = self.rule_starts[rule + 1]
        # The other rules' stakes are those of the subset without this one.
        if leaves:
            for index in range(first, stop):
                number = numbers[index]
                atoms[number].n_chosen -= 1
                atoms[number].chosen_xor ^= rule
                if atoms[number].n_chosen < 2:
                    self._stake(number, 1)
        else:
            for index in range(first, stop):
                number = numbers[index]
                if atoms[number].n_chosen < 2:
                    self._stake(number, -1)
                atoms[number].n_chosen += 1
                atoms[number].chosen_xor ^= rule
        self.stakes[rule], self.chosen[rule] = stake, not leaves
        add(&self.covered, stake, sign)
        self.cost += sign * self.costs[rule]
        self.size += sign
        return poll(&self.work, 4 * (stop - first))

    cdef inline double _exceptions(self, Weights covered) noexcept nogil:
        """Return the bits that mark the false positives and the false negatives."""
        cdef double mixed = covered.right + 0.6180339887 * covered.wrong
        cdef uint64_t key
        memcpy(&key, &mixed, 8)
        cdef Memo* memo = &self.memos[key * 0x9E3779B97F4A7C15ULL >> (64 - MEMO_BITS)]
        if memo.covered.right == covered.right and memo.covered.wrong == covered.wrong:
            return memo.bits
        cdef double inside = covered.right + covered.wrong
        cdef double outside = self.cases.weight - inside
        cdef double missed = self.cases.class_weights[self.label] - covered.right
        cdef double mean = (covered.wrong + missed) / 2
        cdef bint most = inside > outside
        memo.covered = covered
        memo.bits = marking_cost(
            inside, covered.wrong, mean if most else covered.wrong
        ) + marking_cost(outside, missed, missed if most else mean)
        return memo.bits

    cdef inline double _length(
        self, double cost, int32_t size, Weights covered
    ) noexcept nogil:
        """Return a subset's description length, less the part that all share."""
        return (cost + self.subset_costs[size]) / 2 + self._exceptions(covered)

    cdef inline double _length_now(self) noexcept nogil:
        return self._length(self.cost, self.size, self.covered)

    cdef inline double _length_after(self, int32_t rule) noexcept nogil:
        cdef int32_t sign = 1 - 2 * self.chosen[rule]
        cdef Weights covered = self.covered
        add(&covered, self.stakes[rule], sign)
        return self._length(
            self.cost + sign * self.costs[rule], self.size + sign, covered
        )

    cdef int _try_all(self, uint8_t* best) except -1 nogil:
        """Visit the subsets in Gray's order, where each is one move from the last."""
        cdef int32_t step, subset, best_subset = 0
        self._start(best)
        cdef double length, shortest = self._length_now()
        for step in range(1, 1 << self.n_rules):
            self._flip(lowest_bit(step))
            subset, length = step ^ (step >> 1), self._length_now()
            if length < shortest or length == shortest and subset < best_subset:
                shortest, best_subset = length, subset
        for step in range(self.n_rules):
            best[step] = best_subset >> step & 1
        return 0

    cdef int _search(self, const uint8_t[:, ::1] masks, uint8_t* best) except -1 nogil:
        cdef double shortest = INFINITY
        cdef Py_ssize_t search
        for search in range(masks.shape[0]):
            self._start(&masks[search, 0])
            while (
                self._move_one() if self.n_rules <= MOST_MOVED_SINGLY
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
        cdef size_t count = 1 + moves.size() // MOVES_FOR_EACH_MADE
        partial_sort(moves.begin(), moves.begin() + count, moves.end())
        for index in range(count):
            if self._length_after(moves[index].second) < self._length_now():
                self._flip(moves[index].second)
        return True
