// A vector for scratch space: growing it does not write to the new elements.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <new>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace c45 {

template <class T>
struct ScratchAllocator : std::allocator<T> {
    template <class U>
    struct rebind {
        using other = ScratchAllocator<U>;
    };
    using std::allocator<T>::allocator;

    template <class U>
    void construct(U* place) {
        // Without parentheses after U, a number is left uninitialised, not zeroed.
        ::new (static_cast<void*>(place)) U;
    }

    template <class U, class Value>
    void construct(U* place, Value&& value) {
        ::new (static_cast<void*>(place)) U(std::forward<Value>(value));
    }

#ifdef MADV_HUGEPAGE
    // Buffers of 512 KiB or more go on huge pages, for fewer page faults and faster random
    // access. Without them, a fit of 500,000 × 20 takes 13% longer; one of 100,000 × 20
    // takes the same time.
    static constexpr std::size_t huge_page = 2 << 20, min_huge_count = (1 << 19) / sizeof(T);

    T* allocate(std::size_t count) {
        if (count < min_huge_count) return std::allocator<T>::allocate(count);
        // Round the size up to whole huge pages, which are 2 MiB each.
        const std::size_t size = (count * sizeof(T) + huge_page - 1) / huge_page * huge_page;
        void* memory = ::operator new(size, std::align_val_t{huge_page});
        madvise(memory, size, MADV_HUGEPAGE);
        return static_cast<T*>(memory);
    }

    void deallocate(T* memory, std::size_t count) {
        if (count < min_huge_count) return std::allocator<T>::deallocate(memory, count);
        ::operator delete(memory, std::align_val_t{huge_page});
    }
#endif
};

template <class T>
struct Buffer : std::vector<T, ScratchAllocator<T>> {
    // Make room for `count` elements. The old contents may be lost.
    void ensure_size(std::size_t count) {
        if (count <= this->size()) return;
        const std::size_t new_size = std::max(count, 2 * this->size());
        // Free the old memory first, so that resizing copies nothing.
        std::vector<T, ScratchAllocator<T>>().swap(*this);
        this->resize(new_size);
    }
};

// Starts to fetch the memory `offset` bytes after `base`, which will soon be read. The
// address need not be valid.
inline void prefetch([[maybe_unused]] const void* base,
                     [[maybe_unused]] std::ptrdiff_t offset) {
#ifdef __GNUC__
    const auto address = reinterpret_cast<std::uintptr_t>(base) + offset;
    // 0 asks for reading, not writing; 2 asks for the second-level cache.
    __builtin_prefetch(reinterpret_cast<void*>(address), 0, 2);
#endif
}

}  // namespace c45
