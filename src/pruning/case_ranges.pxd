# Where error-based pruning keeps the cases of each node on its current path.
#
# A node's cases are a range of one buffer of rows. Its test sorts the range by branch,
# with the cases of unknown value last:
#
#     | branch 0 | branch 1 | ... | unknown |
#
# Every branch needs the unknown cases beside its own. So a smaller branch works on a
# copy, beyond the ranges in use. The largest is pruned last, and is moved in place:
#
#     | other branches | largest | unknown |
#
# If no value is unknown, nothing need move.

from libc.stdint cimport int32_t
from libcpp.algorithm cimport copy, swap_ranges

from sklearn_c45._kernels.basics.buffer cimport Buffer

cdef enum:
    NO_BRANCH_LEFT = -1

cdef struct CaseRange:
    size_t start
    int32_t count
    size_t free  # from here on, the buffer is not in use
    bint fractional  # some cases may be fractions of rows
    bint presorted  # the rows are still in order of leaf, as growing left them

# A test whose branches are being pruned. Branch b has the positions from `bounds[b]` up
# to `bounds[b + 1]` within its cases.
cdef struct OpenTest:
    CaseRange cases
    int32_t node
    int32_t n_branches, next_branch, largest
    int32_t n_unknown
    int32_t largest_start, largest_stop  # within `cases`, once that branch is entered
    size_t first_bound, first_unknown  # in the pruner's stacks
    double known_weight
    int32_t n_delegated  # the branches that other threads are pruning


cdef inline int32_t pop_branch(OpenTest* test, const int32_t* bounds) noexcept nogil:
    """Return the next branch that has known cases, keeping the largest for last.

    Return NO_BRANCH_LEFT once the largest has been returned.
    """
    cdef int32_t branch = test.next_branch
    while branch < test.n_branches and (
        branch == test.largest or bounds[branch] == bounds[branch + 1]
    ):
        branch += 1
    test.next_branch = branch + 1
    if branch < test.n_branches:
        return branch
    # The first call that runs out of smaller branches stops at `n_branches`. Later
    # calls start beyond it.
    return test.largest if branch == test.n_branches else NO_BRANCH_LEFT


cdef inline CaseRange range_of_branch(
    const OpenTest* test, const int32_t* bounds, int32_t branch
) noexcept nogil:
    """Return a branch's range, whose count includes the test's unknown cases.

    If there are any, one of the next two functions must bring them into the range.
    """
    cdef CaseRange cases = test.cases
    cases.start += bounds[branch]
    cases.count = bounds[branch + 1] - bounds[branch] + test.n_unknown
    cases.fractional |= test.n_unknown > 0
    return cases


cdef inline int copy_to_free_space(
    Buffer[int32_t]* rows, const OpenTest* test, CaseRange* cases
) except -1 nogil:
    """Copy a branch's rows and the unknown ones, and point its range at the copy."""
    if rows.size() < cases.free + cases.count:
        rows.resize(2 * (cases.free + cases.count))
    cdef int32_t n_known = cases.count - test.n_unknown
    cdef int32_t* known = rows.data() + cases.start
    cdef int32_t* stop = rows.data() + test.cases.start + test.cases.count
    cdef int32_t* target = rows.data() + cases.free
    copy(known, known + n_known, target)
    copy(stop - test.n_unknown, stop, target + n_known)
    cases.start = cases.free
    cases.free += cases.count
    return 0


cdef inline void place_largest(
    int32_t* rows, OpenTest* test, CaseRange* cases
) noexcept nogil:
    """Move the largest branch's rows up to the unknown ones, and note their place.

    `rows` is the whole buffer. The branch's range, `cases`, is updated to match.
    """
    cdef size_t stop = test.cases.start + test.cases.count
    cdef int32_t n_known = cases.count - test.n_unknown
    cdef int32_t n_between = stop - cases.start - cases.count
    # Order does not matter, so it is enough to swap the shorter of two runs: the
    # branch's rows, or those between them and the unknown ones.
    cdef int32_t n_swapped = min(n_known, n_between)
    cdef int32_t* known = rows + cases.start
    if test.n_unknown:
        swap_ranges(known, known + n_swapped, rows + stop - test.n_unknown - n_swapped)
        cases.start = stop - cases.count
    test.largest_start = cases.start - test.cases.start
    test.largest_stop = test.largest_start + cases.count


cdef inline int32_t count_others(const OpenTest* test) noexcept nogil:
    """Return the number of a test's cases that did not go to its largest branch."""
    return test.cases.count - (test.largest_stop - test.largest_start)
