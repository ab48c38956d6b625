#include "centralize/shared_floats.hpp"

#include "common/aligned.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace genetile::centralization {

SharedFloats::SharedFloats(std::size_t size)
    : data_(AlignedAllocator<float>().allocate(size), AlignedDelete()), size_(size) {
#ifdef MADV_HUGEPAGE
    constexpr std::size_t huge_page = std::size_t{1} << 21U;
    void* first = data();
    std::size_t rest = size * sizeof(float);
    if (std::align(huge_page, huge_page, first, rest) != nullptr) madvise(first, rest, MADV_HUGEPAGE);  // only a hint
#endif
}

}  // namespace genetile::centralization
