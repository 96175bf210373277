"""The training data, encoded once for any number of trees.

A column of few values becomes a byte for each row, the *code* of its bin. Unlike
LightGBM's, a bin holds one value only. Any other column becomes a list sorted by value.

Rows are numbered afresh in order of class. A row's new number, its *id*, then tells
its class, so classes can be counted by comparing ids.
"""

cimport cython
from libc.math cimport NAN

from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.basics.simd cimport LIST_PADDING
from sklearn_c45._kernels.data.encoding cimport Encoder
from sklearn_c45._kernels.data.table cimport SPARSE, UNREAD, ColumnData

from sklearn_c45._utils.threads import run_jobs

cdef enum:
    MIN_ROWS_PER_STORED = 8  # a sparse column that stores more values is made dense
    TRANSPOSED_ROWS = 256  # at a time, so that they stay in the cache


cdef bint stays_sparse(const ColumnData* column, int32_t n_rows) noexcept nogil:
    """Tell whether a column is kept without its zeros: few values, and no NaN."""
    cdef const double* values = <const double*>column.data
    cdef int32_t index
    if column.storage != SPARSE or column.n_stored > n_rows // MIN_ROWS_PER_STORED:
        return False
    for index in range(column.n_stored):
        # Only NaN differs from itself.
        if values[index] != values[index]:
            return False
    return True


@cython.final
cdef class Dataset:
    """A table and its labels, with each column binned or sorted. Read-only once made.

    ``n_categories``, ``declared`` and ``float32`` give each column's `Feature` fields.
    """

    def __cinit__(
        self,
        Table table not None,
        const int32_t[::1] labels not None,
        int32_t n_classes,
        const int32_t[::1] n_categories not None,
        const uint8_t[::1] declared not None,
        const uint8_t[::1] float32 not None,
        Py_ssize_t n_threads=1,
    ):
        """Check the arguments, and encode the columns on up to `n_threads` threads."""
        cdef Py_ssize_t index, n_features = table.columns.size()
        if not 0 < table.n_rows == labels.shape[0]:
            raise ValueError("There must be one label for each row.")
        if not n_features == len(n_categories) == len(declared) == len(float32):
            raise ValueError("The schema does not describe the table.")
        self.table, self.labels = table, labels
        self.n_rows, self.n_classes = table.n_rows, n_classes
        self.features.resize(n_features)
        for index in range(n_features):
            if table.columns[index].storage == UNREAD:
                raise ValueError(f"Column {index} was not read.")
            self.features[index].n_categories = n_categories[index]
            self.features[index].declared = declared[index]
            self.features[index].float32 = float32[index]
        self._order_rows()
        self._reserve()
        n_threads = max(1, min(n_threads, n_features))
        run_jobs(
            lambda part: Encoder(self).encode(
                n_features * part // n_threads, n_features * (part + 1) // n_threads
            ),
            range(n_threads),
            n_threads,
        )
        with nogil:
            self._transpose_codes()

    @property
    def n_features(self):
        return self.features.size()

    cdef int _order_rows(self) except -1:
        """Give each row its id, by a counting sort of the labels."""
        cdef int32_t row, label
        # Each class is counted in the next class's place, so that the running sums are
        # the classes' first ids.
        self.class_starts.resize(self.n_classes + 1)
        for row in range(self.n_rows):
            if not 0 <= self.labels[row] < self.n_classes:
                raise ValueError(f"The label of row {row} is not a class.")
            self.class_starts[self.labels[row] + 1] += 1
        for label in range(self.n_classes):
            self.class_starts[label + 1] += self.class_starts[label]
        cdef vector[int32_t] next_id = self.class_starts
        self.rows.resize(self.n_rows)
        self.id_of_row.resize(self.n_rows)
        for row in range(self.n_rows):
            label = self.labels[row]
            self.rows[next_id[label]], self.id_of_row[row] = row, next_id[label]
            next_id[label] += 1
        return 0

    cdef int _reserve(self) except -1:
        """Give each feature room for a list and, unless it stays sparse, for codes.

        The Encoder later chooses between the two. Memory pages that are never written
        cost nothing.
        """
        cdef int64_t n_entries = 0, n_codes = 0
        cdef Feature* feature
        cdef const ColumnData* column
        cdef size_t index
        for index in range(self.features.size()):
            feature, column = &self.features[index], &self.table.columns[index]
            if feature.n_categories < 0 and stays_sparse(column, self.n_rows):
                feature.layout, feature.length = SPARSE_LIST, column.n_stored
            else:
                feature.layout, feature.length = LIST, self.n_rows
                n_codes += self.n_rows
            n_entries += feature.length + LIST_PADDING
        self.ids.ensure_size(n_entries)
        self.ranks.ensure_size(n_entries)
        self.codes.ensure_size(n_codes)
        n_entries = n_codes = 0
        for index in range(self.features.size()):
            feature = &self.features[index]
            feature.entries = Entries(&self.ids[n_entries], &self.ranks[n_entries])
            n_entries += feature.length + LIST_PADDING
            if feature.layout == LIST:
                feature.codes = &self.codes[n_codes]
                n_codes += self.n_rows
        return 0

    cdef int _transpose_codes(self) except -1 nogil:
        """Number the bins, and put the codes of each row side by side for counting."""
        cdef vector[const uint8_t*] columns
        cdef Feature* feature
        cdef size_t index
        for index in range(self.features.size()):
            feature = &self.features[index]
            if feature.layout == BINS:
                feature.position, feature.first_bin = self.n_binned, self.n_bins
                self.n_binned += 1
                # Each feature has a last bin for unknown values, even if none occurs.
                self.n_bins += feature.values.size() + 1
                self.bin_values.insert(
                    self.bin_values.end(), feature.values.begin(), feature.values.end()
                )
                self.bin_values.push_back(NAN)
                columns.push_back(feature.codes)
        cdef int64_t width = self.n_binned, start = 0, stop, row, work = 0
        self.code_rows.ensure_size(self.n_rows * width)
        cdef const uint8_t* source
        cdef uint8_t* destination
        while width and start < self.n_rows:
            stop = min(start + TRANSPOSED_ROWS, self.n_rows)
            for index in range(columns.size()):
                source, destination = columns[index], &self.code_rows[index]
                for row in range(start, stop):
                    destination[row * width] = source[row]
            poll(&work, TRANSPOSED_ROWS * width)
            start = stop
        return 0
