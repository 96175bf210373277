from libc.stdint cimport int32_t, uint8_t

# The test that one column offers a node.
cdef struct Split:
    double gain  # after its costs
    double cost
    double split_information
    int32_t feature
    int32_t column  # the position among the node's lists or histograms
    uint8_t kind  # LEAF if the column has no test that meets the limits on weight
    bint is_valid  # the gain is enough for the offer to count
    bint may_dominate  # its column is corrected, and pruning is likely to keep the test
    bint has_missing
    # A threshold lies after this entry or cell, between these ranks.
    int32_t position
    int32_t low_rank
    int32_t high_rank
    # A categorical test lists these of the chooser's routes, on so many branches.
    size_t first_category
    int32_t n_categories
    int32_t n_listed
