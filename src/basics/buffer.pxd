# Scratch vectors and prefetching: see buffer.h.

cdef extern from "buffer.h" namespace "c45" nogil:
    cdef cppclass Buffer[T]:
        T& operator[](size_t)
        T* data()
        size_t size()
        void ensure_size(size_t) except +
        void resize(size_t) except +
        void swap(Buffer[T]&)

    void prefetch(const void* base, Py_ssize_t offset)
