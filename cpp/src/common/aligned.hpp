#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace genetile {

/// A large block is cheaper to fault in, and to jump about in, as huge pages. The system may ignore the request.
void ask_for_huge_pages(void* memory, std::size_t n_bytes);

/// Memory that starts on a cache line, so that no vector load straddles two.
template <typename T>
struct AlignedAllocator {
    using value_type = T;  // NOLINT(readability-identifier-naming)
    static constexpr std::align_val_t alignment{64};

    AlignedAllocator() = default;
    template <typename Other>
    explicit AlignedAllocator(const AlignedAllocator<Other>& /*other*/) {}

    T* allocate(std::size_t count) const {
        void* const memory = ::operator new(count * sizeof(T), alignment);
        ask_for_huge_pages(memory, count * sizeof(T));
        return static_cast<T*>(memory);
    }
    void deallocate(T* memory, std::size_t /*count*/) const {
        ::operator delete(static_cast<void*>(memory), alignment);
    }
    bool operator==(const AlignedAllocator& /*other*/) const { return true; }
    bool operator!=(const AlignedAllocator& /*other*/) const { return false; }
};

/// For a smart pointer to memory from `AlignedAllocator`.
struct AlignedDelete {
    template <typename T>
    void operator()(T* memory) const {
        AlignedAllocator<T>().deallocate(memory, 0);
    }
};

template <typename T>
using AlignedVector = std::vector<T, AlignedAllocator<T>>;

template <typename T>
struct UninitializedAllocator : AlignedAllocator<T> {
    using AlignedAllocator<T>::AlignedAllocator;

    void construct(T* place) const { ::new (static_cast<void*>(place)) T; }
};

/// `resize` leaves new elements as they are, which saves a pass over a large block that is about to be filled.
template <typename T>
using UninitializedVector = std::vector<T, UninitializedAllocator<T>>;

}  // namespace genetile
