"""A data set with weights: a fold, a hold-out, a bootstrap or a round of boosting."""

cimport cython
from libc.float cimport DBL_MIN
from libc.math cimport INFINITY
from libc.string cimport memchr, memset

import numpy as np

from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.basics.tolerances cimport larger, smaller
from sklearn_c45._kernels.data.dataset cimport BINS
from sklearn_c45._kernels.data.table cimport category_key


cdef const double* freeze(array, int32_t n_rows) except NULL:
    """Make an array of a number for each row read-only, and point to its start."""
    cdef const double[::1] view = array
    array.flags.writeable = False
    if view.shape[0] != n_rows:
        raise ValueError("There must be one weight for each row.")
    return &view[0]


@cython.final
cdef class WeightedDataset:
    """The rows of a data set, each with a weight. Read-only once made.

    A row of weight 0 leaves no trace: whatever a tree takes from the training set as a
    whole is found here, from the other rows.

    A row's *unit* is the weight of one independent case of it. A row that was seen
    three times has weight 3 and unit 1. One that was seen once, and then drawn three
    times or made three times as important, has weight 3 and unit 3.
    """

    def __cinit__(self, Dataset dataset not None, weights=None, units=None):
        """Copy the weights and units, and find the values of rows with weight."""
        cdef int32_t index
        cdef int64_t work = 0
        self.dataset = dataset
        if weights is not None:
            self.weights = np.array(weights, np.float64)
            self.row_weights = freeze(self.weights, dataset.n_rows)
        if units is not None:
            self.units = np.array(units, np.float64)
            self.row_units = freeze(self.units, dataset.n_rows)
        with nogil:
            self._weigh_rows()
            self._measure_units()
            self.has_bin.resize(dataset.n_bins)
            self.n_present.resize(dataset.features.size())
            # -1 marks a numeric feature; `_find_categories` sets the others.
            self.n_categories.resize(dataset.features.size(), -1)
            for index in range(<int32_t>dataset.features.size()):
                if dataset.features[index].layout == BINS:
                    self._find_bins(&dataset.features[index])
                    poll(&work, dataset.n_rows)
                if dataset.features[index].n_categories >= 0:
                    self._find_categories(index)

    @property
    def most_categories(self):
        """The most categories that have cases in any one column."""
        return max(self.n_present)

    cdef int _weigh_rows(self) except -1 nogil:
        """Check the weights, total them, and count the rows and classes with weight."""
        cdef const int32_t* starts = self.dataset.class_starts.data()
        cdef const int32_t* rows = self.dataset.rows.data()
        cdef int32_t label, id, n_cases
        cdef double weight, total = 0.0
        cdef bint valid = True
        self.takes_part.resize(self.dataset.n_rows, True)
        cdef uint8_t* takes_part = self.takes_part.data()
        for label in range(self.dataset.n_classes):
            n_cases = starts[label + 1] - starts[label]
            if self.row_weights == NULL:
                total += n_cases
            else:
                for id in range(starts[label], starts[label + 1]):
                    weight = self.row_weights[rows[id]]
                    valid &= weight >= 0
                    total += weight
                    takes_part[id] = weight > 0
                    n_cases -= weight == 0
            self.n_cases += n_cases
            self.n_classes += n_cases > 0
        self.weight = total
        if not (valid and 0 < total < INFINITY):
            with gil:
                raise ValueError("Weights must be finite, not negative and not all 0.")
        return 0

    cdef void _measure_units(self) noexcept nogil:
        """Set the range of the units of rows with weight, and `n_independent`."""
        cdef int32_t row
        cdef double weight, unit
        if self.row_units == NULL:
            self.least_unit = self.greatest_unit = 1.0
            self.n_independent = self.weight
            return
        self.least_unit = INFINITY
        for row in range(self.dataset.n_rows):
            weight, unit = weight_of(self, row), self.row_units[row]
            self.least_unit = smaller(self.least_unit, unit if weight else INFINITY)
            self.greatest_unit = larger(self.greatest_unit, unit if weight else 0.0)
            # DBL_MIN keeps a row of weight 0 and unit 0 from giving NaN.
            self.n_independent += weight / larger(unit, DBL_MIN)

    cdef void _find_bins(self, const Feature* feature) noexcept nogil:
        """Set `has_bin` for the known bins of a feature."""
        cdef uint8_t* has_bin = &self.has_bin[feature.first_bin]
        cdef const uint8_t* codes = feature.codes
        cdef const uint8_t* end = codes + self.dataset.n_rows
        cdef const uint8_t* found
        cdef int code
        if self.n_cases == self.dataset.n_rows:  # Always so if row_weights is NULL
            memset(has_bin, True, feature.values.size())
            return
        for code in range(<int>feature.values.size()):
            # Look for the first row that has this code and some weight.
            found = <const uint8_t*>memchr(codes, code, end - codes)
            while found != NULL and self.row_weights[found - codes] == 0:
                found = <const uint8_t*>memchr(found + 1, code, end - found - 1)
            has_bin[code] = found != NULL

    cdef int _find_categories(self, int32_t index) except -1 nogil:
        """Count a feature's categories that have cases, and note the absent ones.

        For a binned feature, `_find_bins` must have run.
        """
        cdef const Feature* feature = &self.dataset.features[index]
        cdef vector[uint8_t] present
        cdef int32_t position, category
        present.resize(feature.n_categories)
        # Only one of these two loops has work: a binned feature has no entries, and a
        # sorted list has no bin values.
        for position in range(<int32_t>feature.values.size()):
            category = <int32_t>feature.values[position]
            present[category] = self.has_bin[feature.first_bin + position]
        for position in range(feature.length):
            category = feature.entries.ranks[position]
            present[category] |= self.takes_part[feature.entries.ids[position]]
        for category in range(feature.n_categories):
            self.n_present[index] += present[category]
            if not present[category] and not feature.declared:
                self.absent_keys.push_back(category_key(index, category))
        self.n_categories[index] = (
            feature.n_categories if feature.declared else self.n_present[index]
        )
        return 0
