// The library headers that most kernels include. Parsing them takes about a third of
// a kernel's compile time, so under GCC src/meson.build has them parsed once.
#define PY_SSIZE_T_CLEAN  // As Cython does before it includes Python.h.
#include <Python.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <ios>
#include <memory>
#include <stdexcept>
#include <vector>

#ifdef __x86_64__
#include <immintrin.h>
#endif
