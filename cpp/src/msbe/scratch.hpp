#pragma once

#include <cstddef>
#include <memory>

#include "common/aligned.hpp"

namespace genetile {

/// Memory for a kernel to work in: aligned to a cache line, never cleared, and kept from one use to the next.
template <typename T>
class Scratch {
public:
    /// Room for `count` elements. What it held is lost if it has to grow.
    T* reserve(std::size_t count) {
        if (count > capacity_) {
            memory_.reset();
            capacity_ = 0;
            memory_.reset(AlignedAllocator<T>().allocate(count));
            capacity_ = count;
        }
        return memory_.get();
    }

    T* data() const { return memory_.get(); }

private:
    std::unique_ptr<T, AlignedDelete> memory_;
    std::size_t capacity_ = 0;
};

}  // namespace genetile
