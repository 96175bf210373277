// A vector for scratch space: growing it does not write to the new elements.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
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
        ::new (static_cast<void*>(place)) U;
    }

    template <class U, class Value>
    void construct(U* place, Value&& value) {
        ::new (static_cast<void*>(place)) U(std::forward<Value>(value));
    }

    T* allocate(std::size_t count) {
        T* memory = std::allocator<T>::allocate(count);
#ifdef MADV_HUGEPAGE
        // As NumPy does for its arrays: fewer page faults, and faster random access.
        const std::uintptr_t page = 4096, huge_page = 2 << 20;
        if (count * sizeof(T) >= 2 * huge_page) {
            const auto start = reinterpret_cast<std::uintptr_t>(memory);
            const auto skip = page - start % page;
            madvise(reinterpret_cast<void*>(start + skip), count * sizeof(T) - skip,
                    MADV_HUGEPAGE);
        }
#endif
        return memory;
    }
};

template <class T>
struct Buffer : std::vector<T, ScratchAllocator<T>> {
    // Make room for `count` elements. The old contents may be lost.
    void provide(std::size_t count) {
        if (count <= this->size()) return;
        const std::size_t ample = std::max(count, 2 * this->size());
        std::vector<T, ScratchAllocator<T>>().swap(*this);
        this->resize(ample);
    }
};

// Starts to fetch memory that will soon be read. The address need not be valid.
inline void prefetch([[maybe_unused]] const void* base, [[maybe_unused]] std::ptrdiff_t offset) {
#ifdef __GNUC__
    __builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(base) + offset));
#endif
}

}  // namespace c45
