from libc.stdint cimport int32_t, uint8_t

# The best test of one column at a node, with its scores.
cdef struct Split:
    double gain  # divided by the node's weight, and with `cost` already taken off
    double cost  # of choosing a threshold, or of having many categories
    double split_information
    int32_t feature
    int32_t column  # the position among the node's lists, or among its histograms
    uint8_t kind  # LEAF if the column has no test that meets the limits on weight
    bint is_valid  # it has enough gain to compete with other columns
    # Its column has the cardinality correction, but pruning is likely to keep the test.
    # Its gain may then count in the mean: see `mean_gain` in splitter.pyx.
    bint may_dominate
    bint has_missing  # missing values get a branch of their own
    # A threshold lies after this entry or cell, between these ranks.
    int32_t position
    int32_t low_rank
    int32_t high_rank
    # A categorical test lists the categories in this range of Splitter.branches.
    size_t first_category
    int32_t n_categories
    int32_t n_listed_branches  # not counting those for other or missing values
