#include "centralize/shared_floats.hpp"

#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace genetile::centralization {

SharedFloats::SharedFloats(std::size_t size) : size_(size) {
    static constexpr std::align_val_t cache_line{64};
    const std::size_t bytes = size * sizeof(float);
    data_.reset(static_cast<float*>(::operator new(bytes, cache_line)),
                [](float* memory) { ::operator delete(memory, cache_line); });
#ifdef MADV_HUGEPAGE
    constexpr std::size_t huge_page = std::size_t{1} << 21U;
    void* first = data();
    std::size_t rest = bytes;
    if (std::align(huge_page, huge_page, first, rest) != nullptr) madvise(first, rest, MADV_HUGEPAGE);  // only a hint
#endif
}

}  // namespace genetile::centralization
