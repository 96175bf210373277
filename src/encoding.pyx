"""Turns each column into bins, if it has few values, or else into a sorted list."""

cimport cython
from libc.stdint cimport UINT64_MAX
from libc.string cimport memcpy, memset
from libcpp.algorithm cimport sort

import numpy as np

from sklearn_c45._kernels.dataset cimport BINS, SPARSE_LIST
from sklearn_c45._kernels.interrupts cimport poll
from sklearn_c45._kernels.table cimport SPARSE, value_at

cdef enum:
    MOST_BINS = 254  # of known values; one code is for unknown, and one marks no code
    NO_CODE = 255
    TILE_WIDTH = 8  # the float64 values of a cache line


cdef inline uint64_t key_of(double value) noexcept nogil:
    """Return an integer with the order of the value. All NaNs get the highest."""
    cdef uint64_t bits
    value += 0.0  # turns -0.0 into 0.0
    memcpy(&bits, &value, 8)
    bits ^= <uint64_t>(<int64_t>bits >> 63) | (<uint64_t>1 << 63)
    return bits if value == value else UINT64_MAX


cdef inline int bit_length(uint64_t number) noexcept nogil:
    cdef int length = 0
    while number:
        number >>= 1
        length += 1
    return length


cdef int64_t most_bins(Dataset dataset, const Feature* feature) noexcept nogil:
    """Return the most values for which a histogram beats a list, and fits in memory."""
    cdef int64_t n_cells = (
        2 * <int64_t>dataset.n_rows if feature.n_categories >= 0
        else dataset.n_rows // 4
    )
    # The cells of all histograms are numbered in 32 bits.
    n_cells = min(n_cells, (1 << 29) // <int64_t>dataset.features.size())
    return min(n_cells // dataset.n_classes, MOST_BINS)


cdef int check_category(const Feature* feature, double value) except -1 nogil:
    if not (0 <= value < feature.n_categories and value == <int32_t>value):
        with gil:
            raise ValueError(f"{value} is not the code of a category.")
    return 0


@cython.final
cdef class Encoder:
    """One thread's means of encoding some of a data set's columns."""

    def __cinit__(self, Dataset dataset not None):
        self.dataset = dataset
        cdef uint64_t[::1] keys = np.empty(dataset.n_rows, np.uint64)
        self.key_array, self.keys = keys.base, &keys[0]

    def encode(self, Py_ssize_t first, Py_ssize_t last):
        """Encode the columns from first up to last."""
        cdef Py_ssize_t index, width
        cdef Feature* feature
        cdef const double* values
        with nogil:
            while first < last:
                feature = &self.dataset.features[first]
                if feature.layout == SPARSE_LIST:
                    self._sort_sparse(feature, &self.dataset.table.columns[first])
                    poll(&self.work, 64 * <int64_t>feature.length)
                    first += 1
                    continue
                width = self._fill_tile(first, last)
                for index in range(width):
                    values = &self.tile[index * self.dataset.n_rows]
                    if not self._try_bins(feature + index, values):
                        self._sort(feature + index, values)
                    poll(&self.work, 16 * <int64_t>self.dataset.n_rows)
                first += width

    cdef Py_ssize_t _fill_tile(
        self, Py_ssize_t first, Py_ssize_t last
    ) except -1 nogil:
        """Copy the next column by id, with those that share its cache lines.

        Returns the number of columns copied.
        """
        cdef const Column* columns = &self.dataset.table.columns[first]
        cdef const int32_t* rows = self.dataset.rows.data()
        cdef Py_ssize_t n_rows = self.dataset.n_rows, width = 1, index, start, id
        cdef Column column = columns[0]
        while (
            width < min(TILE_WIDTH, last - first)
            and column.storage == columns[width].storage != SPARSE
            and not -8 <= column.stride <= 8
        ):
            width += 1
        self.tile.provide(width * n_rows)
        cdef double* values = self.tile.data()
        if column.storage == SPARSE:
            self._find_ids()
            memset(values, 0, n_rows * sizeof(double))
            for index in range(column.n_stored):
                id = self.id_of_row[column.rows[index]]
                values[id] = (<const double*>column.data)[index]
            return 1
        for start in range(0, n_rows, 64):
            for index in range(width):
                column = columns[index]
                for id in range(start, min(start + 64, n_rows)):
                    values[index * n_rows + id] = value_at(&column, rows[id])
        return width

    cdef int _find_ids(self) except -1 nogil:
        cdef int32_t id
        if self.id_of_row.empty():
            self.id_of_row.resize(self.dataset.n_rows)
            for id in range(self.dataset.n_rows):
                self.id_of_row[self.dataset.rows[id]] = id
        return 0

    cdef int _try_bins(self, Feature* feature, const double* values) except -1 nogil:
        """Give each row the code of its value; return False if there are too many."""
        cdef uint64_t seen[NO_CODE + 1]
        cdef uint8_t final_code[NO_CODE + 1]
        cdef uint8_t* code_of_hash = self.code_of_hash
        cdef uint8_t* codes = feature.codes
        cdef int32_t n_rows = self.dataset.n_rows, n_codes = 0, id, code
        cdef int64_t limit = most_bins(self.dataset, feature)
        cdef uint64_t key, place
        memset(code_of_hash, NO_CODE, sizeof(self.code_of_hash))
        seen[NO_CODE] = 0  # the key of no value
        self.pairs.clear()
        for id in range(n_rows):
            key = key_of(values[id])
            place = (key ^ key >> 32) * 0x9E3779B97F4A7C15ULL >> (64 - HASH_BITS)
            while seen[code_of_hash[place]] != key:
                if code_of_hash[place] != NO_CODE:
                    place = (place + 1) & ((1 << HASH_BITS) - 1)
                    continue
                if key != UINT64_MAX:
                    if <int64_t>self.pairs.size() == limit:
                        return False
                    self.pairs.push_back(pair[double, int32_t](values[id], n_codes))
                code_of_hash[place], seen[n_codes] = n_codes, key
                n_codes += 1
            codes[id] = code_of_hash[place]

        sort(self.pairs.begin(), self.pairs.end())
        memset(final_code, self.pairs.size(), sizeof(final_code))
        feature.values.reserve(self.pairs.size())
        for code in range(<int32_t>self.pairs.size()):
            if feature.n_categories >= 0:
                check_category(feature, self.pairs[code].first)
            feature.values.push_back(self.pairs[code].first + 0.0)
            final_code[self.pairs[code].second] = code
        for id in range(n_rows):
            codes[id] = final_code[codes[id]]
        feature.layout, feature.length = BINS, 0
        return True

    cdef int _sort(self, Feature* feature, const double* values) except -1 nogil:
        """List the known rows by value, then by id.

        NumPy's sort of integers is vectorised, and several times faster than an
        argsort. So the id takes the place of each key's lowest bits.
        """
        cdef int32_t n_rows = self.dataset.n_rows, n_known = 0, id
        cdef uint64_t* keys = self.keys
        cdef uint64_t lowest = UINT64_MAX, highest = 0, lost = 0, key
        for id in range(n_rows):
            key = keys[id] = key_of(values[id])
            lowest = min(lowest, key)
            highest = max(highest, key + 1)  # NaN's key wraps round to 0
        cdef int id_bits = bit_length(n_rows)
        cdef int spare_bits = 64 - bit_length((highest - 1 - lowest) | 1)
        cdef uint64_t id_mask = (<uint64_t>1 << id_bits) - 1
        for id in range(n_rows):
            if keys[id] != UINT64_MAX:
                key = (keys[id] - lowest) << spare_bits
                lost |= key
                keys[n_known] = (key & ~id_mask) | id
                n_known += 1
        with gil:
            self.key_array[:n_known].sort()

        cdef int32_t* ids = feature.entries.ids
        cdef int32_t index, n_alike = 0
        for index in range(n_known):
            ids[index] = keys[index] & id_mask
        for index in range(1, n_known):
            n_alike += (keys[index] ^ keys[index - 1]) <= id_mask
        feature.length = n_known
        if feature.n_categories >= 0:
            if n_alike and lost & id_mask:
                self._rank_ties(feature, values, id_bits, False)
            for index in range(n_known):
                check_category(feature, values[ids[index]])
                feature.entries.ranks[index] = <int32_t>values[ids[index]]
        elif not n_alike or not self._rank_ties(
            feature, values, id_bits, not lost & id_mask
        ):
            feature.entries.ranks = ids
        return 0

    cdef int _rank_ties(
        self, Feature* feature, const double* values, int id_bits, bint exact
    ) except -1 nogil:
        """Order the runs of equal keys by value, and write ranks if any values tie.

        Returns whether they do. If the keys are exact, equal keys are equal values.
        """
        cdef uint64_t* keys = self.keys
        cdef int32_t* ids = feature.entries.ids
        cdef int32_t length = feature.length, start = 0, stop, index, rank = 0
        cdef bint mixed, has_ties = exact
        # From here on a key is 1 where the value differs from the next, and else 0.
        for index in range(length - 1):
            keys[index] = (keys[index] ^ keys[index + 1]) >> id_bits != 0
        keys[length - 1] = 1
        while not exact and start < length:
            stop, mixed = start, False
            while not keys[stop]:
                stop += 1
                mixed |= values[ids[stop]] != values[ids[start]]
            if mixed:
                self.pairs.clear()
                for index in range(start, stop + 1):
                    self.pairs.push_back(
                        pair[double, int32_t](values[ids[index]], ids[index])
                    )
                sort(self.pairs.begin(), self.pairs.end())
                for index in range(start, stop + 1):
                    ids[index] = self.pairs[index - start].second
                for index in range(start, stop):
                    keys[index] = values[ids[index]] != values[ids[index + 1]]
                    has_ties |= not keys[index]
            else:
                has_ties |= stop > start
            start = stop + 1
        if has_ties:
            for index in range(length):
                feature.entries.ranks[index] = rank
                rank += keys[index]
        return has_ties

    cdef int _sort_sparse(self, Feature* feature, const Column* column) except -1 nogil:
        cdef const double* values = <const double*>column.data
        cdef int32_t index, rank = 0
        cdef double value, previous = 0.0
        self._find_ids()
        self.pairs.clear()
        for index in range(column.n_stored):
            if values[index] != 0:
                self.pairs.push_back(
                    pair[double, int32_t](
                        values[index], self.id_of_row[column.rows[index]]
                    )
                )
        sort(self.pairs.begin(), self.pairs.end())
        feature.length = self.pairs.size()
        for index in range(feature.length):
            value = self.pairs[index].first
            if value != previous:
                rank = index + 1 if value > 0 else index - feature.length
            feature.entries.ids[index] = self.pairs[index].second
            feature.entries.ranks[index] = rank
            previous = value
        return 0
