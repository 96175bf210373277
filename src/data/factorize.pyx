"""Number the distinct values of a column, in the order in which they first appear.

Each ``factorize_`` function returns ``(codes, distinct)``. The code of a row is the
position of its value in ``distinct``, or -1 if the value is missing.
"""

import numpy as np

from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer
from cpython.exc cimport PyErr_CheckSignals
from cpython.pycapsule cimport PyCapsule_GetPointer
from cpython.ref cimport PyObject
from libc.math cimport NAN
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy, memset
from libcpp.string cimport string
from libcpp.vector cimport vector

cdef enum:
    HEAD_BYTES = 24  # A key's *head*: its first bytes, compared as three 8-byte words.
    RECENT_BITS = 10  # log2 of the size of the cache of objects' addresses.
    N_SMALL_VALUES = 256  # Integers below this are looked up without hashing.
    POLL_MASK = 0xFFFFF  # Ctrl-C is checked about once in a million rows.
    FIRST_TABLE_BITS = 9  # log2 of the number of slots in a new Dictionary.
    MAX_INLINE_TEXT = 12  # Bytes that Arrow keeps within a string view.

cdef uint64_t HASH_MULTIPLIER = 0x9E3779B97F4A7C15ULL  # 2**64 over the golden ratio

# The integers that float64 holds exactly.
cdef object MIN_EXACT_INTEGER = -(1 << 53), MAX_EXACT_INTEGER = 1 << 53

# Read from position HEAD_BYTES - n, this keeps the first n bytes of a head.
cdef char[2 * HEAD_BYTES] HEAD_MASK
memset(HEAD_MASK, 0xFF, HEAD_BYTES)


# One distinct byte string. Its head is padded with zeros, and `digest` is its hash.
cdef struct Key:
    uint64_t head[3]
    uint64_t digest
    int64_t length
    int64_t start  # In Dictionary.text


cdef inline uint64_t word_at(const char* data) noexcept nogil:
    """Read 8 bytes as an integer, from an address that need not be aligned."""
    cdef uint64_t word
    memcpy(&word, data, 8)
    return word


cdef inline uint64_t mix(uint64_t digest, uint64_t word) noexcept nogil:
    """Fold one more word into a hash."""
    return (digest ^ (digest >> 32) ^ word) * HASH_MULTIPLIER


# A hash table from byte strings to codes, with linear probing.
cdef cppclass Dictionary:
    vector[Key] keys
    vector[int32_t] slots  # A code, which is a position in `keys`, or -1 if free.
    string text  # The bytes of all keys, one after another.
    int shift  # 64 - log2(slots), so that `digest >> shift` is a slot.


cdef int rehash(Dictionary* table, int bits) except -1 nogil:
    """Give the table `2 ** bits` slots, and put its keys back in them."""
    cdef size_t code, slot
    table.shift = 64 - bits
    table.slots.assign((<size_t>1) << bits, -1)
    for code in range(table.keys.size()):
        slot = table.keys[code].digest >> table.shift
        while table.slots[slot] >= 0:
            # Try the next slot. The size is a power of 2, so the mask wraps around.
            slot = (slot + 1) & (table.slots.size() - 1)
        table.slots[slot] = code
    return 0


cdef int32_t insert(
    Dictionary* table, Key key, const char* data, size_t slot
) except -1 nogil:
    """Add a new key at a free slot, and return its code."""
    cdef int32_t code = table.keys.size()
    key.start = table.text.size()
    table.text.append(data, key.length)
    table.keys.push_back(key)
    table.slots[slot] = code
    # The table is kept at most a quarter full.
    if 4 * table.keys.size() > table.slots.size():
        # 64 - shift is the present log2 of the number of slots.
        rehash(table, 64 - table.shift + 2)  # Four times the slots.
    return code


cdef inline int32_t code_of(
    Dictionary* table, const char* data, int64_t length, const char* buffer_end
) except -1 nogil:
    """Return the code of a byte string, adding it to the table if it is new.

    Bytes past the string may be read, but none from `buffer_end` on.
    """
    cdef char[HEAD_BYTES] padded
    cdef const char* head = data
    cdef int64_t position, head_length = min(length, <int64_t>HEAD_BYTES)
    cdef const char* mask = &HEAD_MASK[HEAD_BYTES - head_length]
    # A whole head is always read, so near the buffer's end a padded copy is used.
    if buffer_end - data < HEAD_BYTES:
        memset(padded, 0, HEAD_BYTES)
        if length:
            memcpy(padded, data, head_length)
        head = padded

    cdef uint64_t first = word_at(head) & word_at(mask)
    cdef uint64_t second = word_at(head + 8) & word_at(mask + 8)
    cdef uint64_t third = word_at(head + 16) & word_at(mask + 16)
    cdef uint64_t digest = mix(mix(mix(length, first), second), third)
    if length > HEAD_BYTES:
        # Hash the rest 8 bytes at a time. The last word may overlap the one before.
        for position in range(HEAD_BYTES, length - 8, 8):
            digest = mix(digest, word_at(data + position))
        digest = mix(digest, word_at(data + length - 8))

    cdef size_t slot = digest >> table.shift
    cdef Key* known
    while table.slots[slot] >= 0:
        # The XORs below are all 0 only if the heads and the lengths are equal.
        known = &table.keys[table.slots[slot]]
        if (
            (known.head[0] ^ first) | (known.head[1] ^ second)
            | (known.head[2] ^ third) | <uint64_t>(known.length ^ length)
        ) == 0 and (
            length <= HEAD_BYTES
            or memcmp(table.text.data() + known.start, data, length) == 0
        ):
            return table.slots[slot]
        slot = (slot + 1) & (table.slots.size() - 1)

    cdef Key key
    key.head[0], key.head[1], key.head[2] = first, second, third
    key.digest, key.length = digest, length
    return insert(table, key, data, slot)


cdef inline int poll(Py_ssize_t row) except -1 nogil:
    """Check for Ctrl-C at the last of every POLL_MASK + 1 rows."""
    if row & POLL_MASK == POLL_MASK:
        with gil:
            PyErr_CheckSignals()
    return 0


def factorize_fixed(values):
    """Factorize a 1-D array of fixed-width items by their bytes; none is missing."""
    if values.ndim != 1 or values.dtype.hasobject:
        raise TypeError("Expected a 1-D array of fixed-width items.")
    cdef const uint8_t[::1] data = np.ascontiguousarray(values).view(np.uint8)
    cdef Py_ssize_t row, n_rows = len(values), width = values.itemsize
    codes = np.empty(n_rows, np.int32)
    if n_rows == 0:
        return codes, values
    cdef int32_t[::1] out = codes
    cdef const char* start = <const char*>&data[0]
    cdef const char* end = start + n_rows * width
    cdef Dictionary table
    # Booleans and small integers, as class labels mostly are, need no hashing.
    cdef int32_t[N_SMALL_VALUES] small_code
    # At widths other than 1 and 8, `word` keeps this value, so every row is hashed.
    cdef uint64_t word = N_SMALL_VALUES
    # Setting every byte makes each code -1, which means not seen yet.
    memset(small_code, -1, sizeof(small_code))
    with nogil:
        rehash(&table, FIRST_TABLE_BITS)
        for row in range(n_rows):
            if width == 8:
                word = word_at(start + row * 8)
            elif width == 1:
                word = data[row]
            if word < N_SMALL_VALUES and small_code[word] >= 0:
                out[row] = small_code[word]
            else:
                out[row] = code_of(&table, start + row * width, width, end)
                if word < N_SMALL_VALUES:
                    small_code[word] = out[row]
            poll(row)
    return codes, np.frombuffer(<bytes>table.text, values.dtype)


# The structures of Arrow's C stream interface, whose layout is frozen.
cdef struct ArrowSchema:
    const char* format
    const char* name
    const char* metadata
    int64_t flags
    int64_t n_children
    void* children
    void* dictionary
    void (*release)(ArrowSchema*) noexcept
    void* private_data


cdef struct ArrowArray:
    int64_t length
    int64_t null_count
    int64_t offset
    int64_t n_buffers
    int64_t n_children
    const char** buffers
    void* children
    void* dictionary
    void (*release)(ArrowArray*) noexcept
    void* private_data


cdef struct ArrowStream:
    int (*get_schema)(ArrowStream*, ArrowSchema*) noexcept
    int (*get_next)(ArrowStream*, ArrowArray*) noexcept
    void* get_last_error
    void* release
    void* private_data


# One item of Arrow's string view layout. Long text lies at `start` in a data buffer.
cdef struct TextView:
    int32_t length
    int32_t prefix  # Short text lies here and in the next two fields.
    int32_t buffer
    int32_t start


ctypedef fused offset_t:
    int32_t
    int64_t


cdef inline bint is_null(const ArrowArray* chunk, int64_t item) noexcept nogil:
    """Tell whether an item's bit is clear in Arrow's validity bitmap, if any."""
    cdef const char* valid = chunk.buffers[0]
    # The bitmap has 8 items to a byte, with the first in the lowest bit.
    return valid != NULL and not (valid[item >> 3] >> (item & 7)) & 1


cdef int code_offsets(
    Dictionary* table, const ArrowArray* chunk, const offset_t* offsets, int32_t* out
) except -1 nogil:
    """Write the codes of a chunk in Arrow's string or large string layout.

    Item i is the text from `offsets[i]` to `offsets[i + 1]`, in Arrow's buffer 2.
    """
    cdef const char* text = chunk.buffers[2]
    cdef const char* end = text + offsets[chunk.offset + chunk.length]
    cdef int64_t row, item
    for row in range(chunk.length):
        item = chunk.offset + row
        out[row] = -1 if is_null(chunk, item) else code_of(
            table, text + offsets[item], offsets[item + 1] - offsets[item], end
        )
        poll(row)
    return 0


cdef int code_views(
    Dictionary* table, const ArrowArray* chunk, int32_t* out
) except -1 nogil:
    """Write the codes of a chunk in Arrow's string view layout.

    Arrow's buffers are the validity bitmap, the views, any number of data buffers from
    position 2 on, and last the sizes of those data buffers.
    """
    cdef const TextView* views = <const TextView*>chunk.buffers[1] + chunk.offset
    cdef const int64_t* sizes = <const int64_t*>chunk.buffers[chunk.n_buffers - 1]
    cdef const char* text
    cdef const char* end
    cdef int64_t row
    for row in range(chunk.length):
        if is_null(chunk, chunk.offset + row):
            out[row] = -1
            continue
        if views[row].length <= MAX_INLINE_TEXT:
            text = <const char*>&views[row].prefix
            end = <const char*>(views + chunk.length)
        else:
            text = chunk.buffers[2 + views[row].buffer]
            end = text + sizes[views[row].buffer]
            text += views[row].start
        out[row] = code_of(table, text, views[row].length, end)
        poll(row)
    return 0


def factorize_arrow(column):
    """Factorize the text of a column that exports an Arrow stream, reading in place.

    On 3,000 to a million rows this is 1.5 to 2.3 times as fast as PyArrow's
    ``dictionary_encode``, and 3 to 9 times as fast as a cast to a polars ``Enum``. On
    one row it takes 2 microseconds, against their 11 and 100.
    """
    capsule = column.__arrow_c_stream__()
    cdef ArrowStream* stream = <ArrowStream*>PyCapsule_GetPointer(
        capsule, "arrow_array_stream"
    )
    cdef ArrowSchema schema
    if stream.get_schema(stream, &schema):
        raise ValueError("The Arrow column could not be read.")
    cdef bytes layout = schema.format
    schema.release(&schema)
    # These are Arrow's string (32-bit offsets), large string (64-bit) and string view.
    if layout not in (b"u", b"U", b"vu"):
        raise TypeError(f"Expected Arrow text, got the format {layout!r}.")

    codes = np.empty(len(column), np.int32)
    cdef int32_t[::1] out = codes
    cdef char letter = layout[0]
    cdef Py_ssize_t done = 0
    cdef ArrowArray chunk
    cdef Dictionary table
    rehash(&table, FIRST_TABLE_BITS)
    while done < out.shape[0]:
        if stream.get_next(stream, &chunk) or chunk.release == NULL:
            raise ValueError("The Arrow column could not be read.")
        try:
            if chunk.length > out.shape[0] - done:
                raise ValueError("The Arrow column is longer than it claims.")
            with nogil:
                if chunk.length == 0:
                    pass
                elif letter == b"u":
                    code_offsets(&table, &chunk, <int32_t*>chunk.buffers[1], &out[done])
                elif letter == b"U":
                    code_offsets(&table, &chunk, <int64_t*>chunk.buffers[1], &out[done])
                else:
                    code_views(&table, &chunk, &out[done])
            done += chunk.length
        finally:
            chunk.release(&chunk)
        PyErr_CheckSignals()
    cdef const char* text = table.text.data()
    return codes, [
        text[key.start:key.start + key.length].decode("utf-8") for key in table.keys
    ]


cdef class ObjectArray:
    """A view of a 1-D object array. Typed views refuse read-only ones."""

    cdef Py_buffer view

    def __cinit__(self, values):
        PyObject_GetBuffer(values, &self.view, PyBUF_RECORDS_RO)
        if self.view.ndim != 1 or values.dtype != object:
            raise TypeError("Expected a 1-D array of objects.")

    def __dealloc__(self):
        PyBuffer_Release(&self.view)


cdef inline PyObject* object_at(Py_buffer* view, Py_ssize_t row) noexcept:
    """Return a borrowed reference to a row's object."""
    cdef PyObject* item
    memcpy(&item, <char*>view.buf + row * view.strides[0], sizeof(item))
    return item


cdef bint is_missing(value) except -1:
    """Tell whether a value is None or, like NaN, NaT and pandas.NA, not itself.

    Comparing pandas.NA gives NA, which has no truth value, hence the identity tests.
    """
    if type(value) is str:
        return False
    differs = value != value
    return value is None or (differs is not False and differs is not np.False_)


def factorize_objects(values):
    """Factorize a 1-D array of hashable objects by equality."""
    cdef ObjectArray objects = ObjectArray(values)
    codes = np.empty(len(values), np.int32)
    cdef int32_t[::1] out = codes
    cdef dict code_by_value = {}
    # Readers of files share one object among equal values, so most rows are settled by
    # their address alone.
    cdef PyObject* recent[1 << RECENT_BITS]
    cdef int32_t recent_code[1 << RECENT_BITS]
    memset(recent, 0, sizeof(recent))
    cdef PyObject* item
    cdef Py_ssize_t row, slot
    for row in range(out.shape[0]):
        item = object_at(&objects.view, row)
        # The top bits of the hashed address choose a place in the cache.
        slot = (<size_t>item * HASH_MULTIPLIER) >> (64 - RECENT_BITS)
        if recent[slot] != item:
            value = <object>item
            code = code_by_value.get(value)
            if code is None:
                code = -1 if is_missing(value) else len(code_by_value)
                if code >= 0:
                    code_by_value[value] = code
            recent[slot], recent_code[slot] = item, code
            PyErr_CheckSignals()
        out[row] = recent_code[slot]
    return codes, list(code_by_value)


def unbox_numbers(values):
    """Return a 1-D object array as int64 or float64, with NaN for None.

    Return None unless it holds a number, and nothing but floats, None and integers
    that float64 holds exactly.
    """
    cdef ObjectArray objects = ObjectArray(values)
    numbers = np.empty(len(values))
    cdef double[::1] out = numbers
    cdef Py_ssize_t row, n_integers = 0, n_known = 0
    for row in range(out.shape[0]):
        value = <object>object_at(&objects.view, row)
        if type(value) is int and MIN_EXACT_INTEGER <= value <= MAX_EXACT_INTEGER:
            out[row] = value
            n_integers += 1
        elif isinstance(value, float):
            out[row] = value
        elif value is None:
            out[row] = NAN
        else:
            return None
        # Only NaN differs from itself.
        n_known += out[row] == out[row]
    if n_known == 0:
        return None
    return numbers.astype(np.int64) if n_integers == out.shape[0] else numbers
