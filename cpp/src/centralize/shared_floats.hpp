#pragma once

#include <cstddef>
#include <memory>

#include "common/aligned.hpp"

namespace genetile::centralization {

/// Floats that start out uninitialized. Copies and parts share the memory.
/// Thousands of samples are far cheaper as parts of one block, which can have huge pages, than one by one.
class SharedFloats {
public:
    SharedFloats() = default;
    explicit SharedFloats(std::size_t size)
        : data_(AlignedAllocator<float>().allocate(size), AlignedDelete()), size_(size) {}

    [[nodiscard]] SharedFloats part(std::size_t first, std::size_t size) const {
        SharedFloats some;
        some.data_ = {data_, data() + first};
        some.size_ = size;
        return some;
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] float* data() const { return data_.get(); }
    [[nodiscard]] float* begin() const { return data(); }
    [[nodiscard]] float* end() const { return data() + size_; }
    float& operator[](std::size_t k) const { return data()[k]; }

private:
    std::shared_ptr<float> data_;
    std::size_t size_ = 0;
};

}  // namespace genetile::centralization
