"""Merges the cases that the same rules of a class cover into *atoms*.

The search for the best rules passes over each cover dozens of times, and a cover has
far fewer atoms than cases. Which rules cover which atoms is stored both ways round, as
in a CSR and a CSC matrix.
"""

cimport cython
from libc.string cimport memcmp

from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.rules.bits cimport HASH_MULTIPLIER, lowest_bit
from sklearn_c45._kernels.rules.covers cimport of_class, weigh
from sklearn_c45._kernels.rules.pool cimport Word


cdef inline uint64_t same_as_bit(uint64_t word, uint64_t value) noexcept nogil:
    """Return the positions at which a word has this value, which is 1 or 0."""
    # For 1, `value - 1` is 0 and the word is kept. For 0, it wraps round to all ones
    # and the word is inverted.
    return word ^ (value - 1)


@cython.final
cdef class Atoms:
    """The rules of each atom and the atoms of each rule, for one class at a time."""

    def __cinit__(self, Pool pool not None):
        self.pool = pool

    cdef int find(self, const int32_t* rules, int32_t n_rules) except -1 nogil:
        """Find the atoms of some rules of the pool, at least one and all of one class.

        `rules` has their numbers in the pool. The results name each rule by its
        position in `rules`.
        """
        cdef int32_t word
        self.label = self.pool.rules[rules[0]].label
        self.weights.clear()
        self.rules.clear()
        self.starts.assign(1, 0)
        self.by_hash.clear()
        # There is room for every rule, and one spare place.
        self.listed.ensure_size(n_rules + 1)
        self._sort_by_word(rules, n_rules)
        for word in range(self.pool.cases.n_words):
            if self.word_starts[word] < self.word_starts[word + 1]:
                self._split_word(word)
        return self._sort_by_rule(n_rules)

    cdef int _sort_by_word(self, const int32_t* rules, int32_t n_rules) except -1 nogil:
        """Group the words of the rules' covers by their index, by a counting sort."""
        cdef int32_t rule, index, n_words = self.pool.cases.n_words
        cdef Word word
        # Group i is counted at `starts[i + 2]`. After the running sum, `starts[i + 1]`
        # is the group's start. Placing its items moves that on to the group's end, so
        # that group i finally runs from `starts[i]` up to `starts[i + 1]`.
        self.word_starts.assign(n_words + 2, 0)
        cdef int64_t* starts = self.word_starts.data()
        for rule in range(n_rules):
            for word in self.pool.rules[rules[rule]].words:
                starts[word.index + 2] += 1
        for index in range(n_words):
            starts[index + 2] += starts[index + 1]
        self.word_bits.ensure_size(starts[n_words + 1])
        self.word_rules.ensure_size(starts[n_words + 1])
        for rule in range(n_rules):
            for word in self.pool.rules[rules[rule]].words:
                self.word_bits[starts[word.index + 1]] = word.bits
                self.word_rules[starts[word.index + 1]] = rule
                starts[word.index + 1] += 1
            poll(&self.work, 4 * self.pool.rules[rules[rule]].words.size())
        return 0

    cdef int _split_word(self, int32_t word) except -1 nogil:
        """Divide a word's cases by their rules, and add each part to its atom."""
        cdef int64_t first = self.word_starts[word]
        cdef const uint64_t* covers = &self.word_bits[first]
        cdef const int32_t* rules = &self.word_rules[first]
        cdef int32_t n_covers = self.word_starts[word + 1] - first
        cdef int32_t* listed = self.listed.data()
        cdef uint64_t right = of_class(self.pool.cases, word, self.label)
        cdef uint64_t remaining = 0, alike, covered
        cdef int32_t index, count, position, atom
        for index in range(n_covers):
            remaining |= covers[index]
        while remaining:  # Take the first case left, with all that have the same rules.
            position, alike, count = lowest_bit(remaining), remaining, 0
            for index in range(n_covers):
                covered = (covers[index] >> position) & 1
                # Keep the cases that this rule treats as it does the first. The rule is
                # always written, but is counted only if it covers them.
                alike &= same_as_bit(covers[index], covered)
                listed[count] = rules[index]
                count += covered
            remaining ^= alike
            atom = self._atom_of_listed(count)
            self.weights[atom].right += weigh(self.pool.cases, word, alike & right)
            self.weights[atom].wrong += weigh(self.pool.cases, word, alike & ~right)
        return poll(&self.work, 32 * <int64_t>n_covers)

    cdef int32_t _atom_of_listed(self, int32_t count) except -1 nogil:
        """Return the atom of the first `count` rules in `listed`, adding it if new.

        If two hashes collide an atom may be listed twice, which changes no result.
        """
        cdef int32_t* listed = self.listed.data()
        cdef uint64_t key = 0, mixed
        cdef int32_t index
        for index in range(count):
            # Adding 1 keeps rule 0 from hashing to 0. The shift mixes high bits into
            # low ones; its exact size changes no result.
            mixed = (listed[index] + 1) * HASH_MULTIPLIER
            key += mixed ^ (mixed >> 29)
        # The map holds the atom's number plus 1, and makes a 0 for a new key.
        cdef int32_t* number = &self.by_hash[key]
        cdef int64_t start
        if number[0]:
            start = self.starts[number[0] - 1]
            if self.starts[number[0]] - start == count and not memcmp(
                &self.rules[start], listed, count * sizeof(int32_t)
            ):
                return number[0] - 1
        self.rules.insert(self.rules.end(), listed, listed + count)
        self.starts.push_back(self.rules.size())
        self.weights.push_back(CoveredWeight(0.0, 0.0))
        number[0] = self.weights.size()
        return number[0] - 1

    cdef int _sort_by_rule(self, int32_t n_rules) except -1 nogil:
        """Find the atoms of each rule from the rules of each atom."""
        cdef int32_t rule, atom
        cdef int64_t index
        # A counting sort, as in `_sort_by_word`.
        self.rule_starts.assign(n_rules + 2, 0)
        cdef int64_t* starts = self.rule_starts.data()
        for rule in self.rules:
            starts[rule + 2] += 1
        for rule in range(n_rules):
            starts[rule + 2] += starts[rule + 1]
        self.of_rules.ensure_size(self.rules.size())
        for atom in range(<int32_t>self.weights.size()):
            for index in range(self.starts[atom], self.starts[atom + 1]):
                rule = self.rules[index]
                self.of_rules[starts[rule + 1]] = atom
                starts[rule + 1] += 1
            poll(&self.work, 4 * (self.starts[atom + 1] - self.starts[atom]))
        return 0
