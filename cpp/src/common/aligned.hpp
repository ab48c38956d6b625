#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace genetile {

/// Memory that starts on a cache line, so that no vector load straddles two.
template <typename T>
struct AlignedAllocator {
    using value_type = T;  // NOLINT(readability-identifier-naming)
    static constexpr std::align_val_t alignment{64};

    AlignedAllocator() = default;
    template <typename Other>
    explicit AlignedAllocator(const AlignedAllocator<Other>& /*other*/) {}

    T* allocate(std::size_t count) const { return static_cast<T*>(::operator new(count * sizeof(T), alignment)); }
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

}  // namespace genetile
