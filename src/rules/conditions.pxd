from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.model.tree cimport Tree

# The cells of one feature: one for each point, then all other values, then unknown.
cdef struct Scale:
    vector[double] points  # thresholds or categories, ascending
    vector[double] single  # the same in single precision
    double other  # stands for the cell of all other values
    int32_t feature
    bint categorical
    bint float32

cdef struct Outcome:
    vector[int32_t] bounds  # the first cell and the stop of each range of cells
    int32_t scale


cdef class Outcomes:
    cdef Tree tree
    cdef vector[int32_t] n_categories  # by feature; -1 if numeric or not given
    cdef vector[Scale] scales
    cdef vector[Outcome] outcomes  # no two are alike
    cdef vector[int32_t] of_node  # -1 if it was not asked for

    cdef int _add_points(self, int32_t index, vector[double]& points) except -1 nogil
    cdef int _make_scales(
        self, vector[int32_t]& tests, vector[int32_t]& scale_of
    ) except -1 nogil
    cdef int _divide(
        self, int32_t index, Scale* scale, vector[vector[int32_t]]& bounds
    ) except -1 nogil

cdef void find_cells(
    Scale* scale, bint float32, const double* values, int32_t count,
    int32_t* cells,
) noexcept nogil


cdef inline int32_t count_cells(Scale* scale) noexcept nogil:
    return scale.points.size() + 2
