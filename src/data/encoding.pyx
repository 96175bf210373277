"""Turns each column into bins, if it has few values, or else into a sorted list.

Each value is first made a *key*: a 64-bit integer that sorts as the value does.
"""

cimport cython
from libc.stdint cimport UINT64_MAX, uint8_t, uint16_t
from libc.string cimport memcpy, memset
from libcpp.algorithm cimport sort

import numpy as np

from sklearn_c45._kernels.basics.buffer cimport prefetch
from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.basics.simd cimport Packing, simd
from sklearn_c45._kernels.data.dataset cimport BINS, MAX_CODES, SPARSE_LIST
from sklearn_c45._kernels.data.table cimport SPARSE, value_at

cdef enum:
    HASH_BITS = 12  # of the size of the hash table in `_try_bins`
    TILE_WIDTH = 8  # the float64 values of a cache line
    TILE_ROWS = 32  # read from one column before turning to the next


cdef inline uint64_t key_of(double value) noexcept nogil:
    """Return an integer with the order of the value. All NaNs get the highest."""
    cdef uint64_t bits
    value += 0.0  # turns -0.0 into 0.0
    memcpy(&bits, &value, 8)
    # Flip all bits of a negative number, and only the sign bit of any other. The signed
    # shift by 63 gives all ones if the sign bit is set, and otherwise 0.
    bits ^= <uint64_t>(<int64_t>bits >> 63) | (<uint64_t>1 << 63)
    # Only NaN differs from itself. It gets all bits set, since -1 is all ones.
    return bits | -<uint64_t>(value != value)


cdef inline double value_of(uint64_t key) noexcept nogil:
    """Undo `key_of`."""
    cdef double value
    # A clear top bit marks a negative number, all of whose bits were flipped.
    key ^= <uint64_t>(<int64_t>~key >> 63) | (<uint64_t>1 << 63)
    memcpy(&value, &key, 8)
    return value


cdef inline int bit_length(uint64_t number) noexcept nogil:
    cdef int length = 0
    while number:
        number >>= 1
        length += 1
    return length


cdef int64_t max_bins(Dataset dataset, const Feature* feature) noexcept nogil:
    """Return the most values for which a histogram beats a list, and fits in memory."""
    # A histogram may have two cells a row if categorical, and else one for four rows.
    cdef int64_t n_cells = (
        2 * <int64_t>dataset.n_rows if feature.n_categories >= 0
        else dataset.n_rows // 4
    )
    # The cells of all histograms are numbered in 32 bits, so the features share a
    # budget of 2 ** 29 cells equally.
    n_cells = min(n_cells, (1 << 29) // <int64_t>dataset.features.size())
    return n_cells // dataset.n_classes


cdef inline int32_t category_of(const Feature* feature, uint64_t key) except -1 nogil:
    """Return the category that a key stands for, or raise if there is none."""
    cdef double value = value_of(key)
    if not (0 <= value < feature.n_categories and value == <int32_t>value):
        with gil:
            raise ValueError(f"{value} is not the code of a category.")
    return <int32_t>value


@cython.final
cdef class Encoder:
    """Encodes some of a data set's columns, on one thread."""

    def __cinit__(self, Dataset dataset not None):
        self.dataset = dataset

    def encode(self, Py_ssize_t first, Py_ssize_t last):
        """Encode the columns from `first` up to, but not including, `last`."""
        cdef Py_ssize_t index, width
        cdef Feature* feature
        cdef const uint64_t* keys
        cdef uint64_t[::1] packed = np.empty(self.dataset.n_rows, np.uint64)
        self.packed_array, self.packed = packed.base, &packed[0]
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
                    keys = &self.tile[index * self.dataset.n_rows]
                    if not self._try_bins(feature + index, keys):
                        self._sort(feature + index, keys)
                    poll(&self.work, 16 * <int64_t>self.dataset.n_rows)
                first += width

    cdef Py_ssize_t _fill_tile(
        self, Py_ssize_t first, Py_ssize_t last
    ) except -1 nogil:
        """Write the keys of column `first`, and perhaps of the next few, to `tile`.

        In a row-major table neighbouring columns share cache lines, so they are read
        together, stopping before column `last`. Returns the number of columns read.
        """
        cdef const ColumnData* columns = &self.dataset.table.columns[first]
        cdef Py_ssize_t n_rows = self.dataset.n_rows, width = 1, index, start, row
        cdef ColumnData column = columns[0]
        while (
            width < min(TILE_WIDTH, last - first)
            and column.storage == columns[width].storage != SPARSE
            and not -8 <= column.stride <= 8  # Up to 8 bytes is contiguous: read alone.
        ):
            width += 1
        self.tile.ensure_size(width * n_rows)
        cdef uint64_t* keys = self.tile.data()
        if column.storage == SPARSE:
            for row in range(n_rows):
                keys[row] = key_of(0.0)
            for index in range(column.n_stored):
                keys[column.rows[index]] = key_of((<const double*>column.data)[index])
            return 1
        start = 0
        while start < n_rows:
            for index in range(width):
                column = columns[index]
                for row in range(start, min(start + TILE_ROWS, n_rows)):
                    # Without this, fitting 100 binary columns takes 15% longer.
                    prefetch(column.data, (row + TILE_ROWS) * column.stride)
                    keys[index * n_rows + row] = key_of(value_at(&column, row))
            start += TILE_ROWS
        return width

    cdef int _try_bins(self, Feature* feature, const uint64_t* keys) except -1 nogil:
        """Make the feature binned, or return False if it has too many values.

        `keys` has a key for each row. A hash table first numbers the distinct keys as
        they are met. `pairs` collects the known ones with their provisional codes.
        """
        cdef uint64_t seen[MAX_CODES + 1]  # the keys, numbered from 1 as they are met
        # The hash table. It holds positions in `seen`, with 0 for an empty place.
        cdef uint16_t number_of_hash[1 << HASH_BITS]
        cdef uint8_t final_code[MAX_CODES]
        cdef uint8_t* codes = feature.codes
        cdef Py_ssize_t n_rows = self.dataset.n_rows, n_codes = 0, index
        cdef int64_t limit = max_bins(self.dataset, feature)
        cdef uint64_t key, place
        memset(number_of_hash, 0, sizeof(number_of_hash))
        seen[0] = 0  # No value has this key, so an empty place never matches.
        self.pairs.clear()
        for index in range(n_rows):
            key = keys[index]
            # Fibonacci hashing: multiply by 2 ** 64 over the golden ratio, and keep the
            # top bits. If another key has that place, try the next one.
            place = (key ^ key >> 32) * 0x9E3779B97F4A7C15ULL >> (64 - HASH_BITS)
            while seen[number_of_hash[place]] != key:
                if number_of_hash[place]:
                    place = (place + 1) & ((1 << HASH_BITS) - 1)
                    continue
                if n_codes == MAX_CODES:
                    return False
                if key != UINT64_MAX:  # The value is known.
                    if <int64_t>self.pairs.size() == limit:
                        return False
                    self.pairs.push_back(KeyedItem(key, n_codes))
                n_codes += 1
                number_of_hash[place], seen[n_codes] = n_codes, key
            # Positions in `seen` start at 1, and codes at 0.
            codes[index] = number_of_hash[place] - 1

        # Renumber the codes in order of value, with unknown last.
        sort(self.pairs.begin(), self.pairs.end())
        memset(final_code, self.pairs.size(), sizeof(final_code))
        feature.values.reserve(self.pairs.size())
        for index in range(<Py_ssize_t>self.pairs.size()):
            feature.values.push_back(value_of(self.pairs[index].first))
            if feature.n_categories >= 0:
                # This is called only to raise if the value is not a category.
                category_of(feature, self.pairs[index].first)
            final_code[self.pairs[index].second] = index
        for index in range(n_rows):
            codes[index] = final_code[codes[index]]
        feature.layout, feature.length = BINS, 0
        feature.has_unknown = n_codes > <Py_ssize_t>self.pairs.size()
        return True

    cdef int _sort(self, Feature* feature, const uint64_t* keys) except -1 nogil:
        """List the known rows by value, then by id.

        NumPy's sort of integers is vectorised, and several times faster than an
        argsort. So the id takes the place of each key's lowest bits.
        """
        cdef int32_t n_rows = self.dataset.n_rows, index
        cdef int id_bits = bit_length(n_rows)
        cdef Packing packing = simd.pack_keys(
            keys, self.dataset.id_of_row.data(), n_rows, id_bits, self.packed
        )
        with gil:
            self.packed_array.sort()
        cdef int32_t* ids = feature.entries.ids
        feature.length, feature.has_unknown = packing.n_known, packing.n_known < n_rows
        cdef bint has_ties = simd.unpack_ids(self.packed, feature.length, id_bits, ids)
        if has_ties:
            has_ties = self._rank_ties(feature, keys, id_bits, packing.exact)
        if feature.n_categories >= 0:
            for index in range(feature.length):
                feature.entries.ranks[index] = category_of(
                    feature, keys[self.dataset.rows[ids[index]]]
                )
        elif not has_ties:
            # Ids all differ, so they serve as ranks that never tie.
            feature.entries.ranks = ids
        return 0

    cdef int _order_exactly(
        self, int32_t* ids, Py_ssize_t length, const uint64_t* keys, uint64_t* ends_run
    ) except -1 nogil:
        """Sort each run of equal packed keys by the full keys, and mend `ends_run`.

        Returns whether any full keys are equal.

        Packing drops a key's lowest bits, so different values may have tied. `keys` is
        indexed by row. `ends_run[i]` is 1 if entry i is the last of its run of equal
        keys, and otherwise 0.
        """
        cdef const int32_t* rows = self.dataset.rows.data()
        cdef Py_ssize_t start = 0, last, index
        cdef bint differ, has_ties = False
        while start < length:
            last, differ = start, False
            while not ends_run[last]:
                last += 1
                differ |= keys[rows[ids[last]]] != keys[rows[ids[start]]]
            if differ:
                self.pairs.clear()
                for index in range(start, last + 1):
                    self.pairs.push_back(KeyedItem(keys[rows[ids[index]]], ids[index]))
                sort(self.pairs.begin(), self.pairs.end())
                for index in range(last + 1 - start):
                    ids[start + index] = self.pairs[index].second
                for index in range(last - start):
                    differ = self.pairs[index].first != self.pairs[index + 1].first
                    ends_run[start + index] = differ
                    has_ties |= not differ
            else:
                has_ties |= last > start
            start = last + 1
        return has_ties

    cdef int _rank_ties(
        self, Feature* feature, const uint64_t* keys, int id_bits, bint exact
    ) except -1 nogil:
        """Write the ranks of a list in which some packed keys are equal.

        `self.packed` must hold the sorted keys, with ids in their lowest `id_bits`.
        `exact` says that packing lost no bits. If it lost some, the values may all
        differ after all, and no ranks are written. Returns whether any values tie.
        """
        cdef uint64_t* ends_run = self.packed  # Flags overwrite the packed keys.
        cdef int32_t* ranks = feature.entries.ranks
        cdef Py_ssize_t length = feature.length, index, rank = 0
        for index in range(length - 1):
            # A run ends where the next key differs above the id's bits.
            ends_run[index] = (ends_run[index] ^ ends_run[index + 1]) >> id_bits != 0
        ends_run[length - 1] = True
        cdef bint has_ties = True
        if not exact:
            has_ties = self._order_exactly(feature.entries.ids, length, keys, ends_run)
        if has_ties:
            for index in range(length):
                ranks[index] = rank
                rank += ends_run[index]
        return has_ties

    cdef int _sort_sparse(
        self, Feature* feature, const ColumnData* column
    ) except -1 nogil:
        """List the rows that are not 0 by value. Each rank has its value's sign."""
        cdef const double* values = <const double*>column.data
        cdef int32_t index, rank = 0, id
        cdef uint64_t key, previous = 0  # No value has the key 0.
        self.pairs.clear()
        for index in range(column.n_stored):
            if values[index] != 0:
                id = self.dataset.id_of_row[column.rows[index]]
                self.pairs.push_back(KeyedItem(key_of(values[index]), id))
        sort(self.pairs.begin(), self.pairs.end())
        feature.length = self.pairs.size()
        for index in range(feature.length):
            key = self.pairs[index].first
            if key != previous:
                # Positive values get ranks from 1 up, and negative values ranks below
                # 0. That leaves the rank 0 for the zeros, which are not listed.
                rank = index + 1 if key > key_of(0.0) else index - feature.length
            feature.entries.ids[index] = self.pairs[index].second
            feature.entries.ranks[index] = rank
            previous = key
        return 0
