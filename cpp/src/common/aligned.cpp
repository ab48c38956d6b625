#include "common/aligned.hpp"

#include <memory>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace genetile {

void ask_for_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t n_bytes) {
#ifdef MADV_HUGEPAGE
    constexpr std::size_t huge_page = std::size_t{1} << 21U;
    if (std::align(huge_page, huge_page, memory, n_bytes) != nullptr) madvise(memory, n_bytes, MADV_HUGEPAGE);
#endif
}

}  // namespace genetile
