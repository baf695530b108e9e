#include "flitwave/tb/sim/huge_pages.hpp"

#include <cstdlib>

#include <malloc.h>
#include <sys/mman.h>

namespace flitwave {

/// Allocates one block from the heap, asks for huge pages there, and frees it. With trimming off, malloc
/// keeps the block and serves later allocations from it.
void prefer_huge_pages(double bytes) {
  constexpr std::size_t kHugePage = std::size_t{1} << 21U;
  constexpr int kUsualMappings = 65'536;
  if (bytes < kHugePage) return;
  const std::size_t size = (static_cast<std::size_t>(bytes) / kHugePage + 1) * kHugePage;
  mallopt(M_TRIM_THRESHOLD, -1);
  mallopt(M_MMAP_MAX, 0);
  void* const block = std::aligned_alloc(kHugePage, size);
  mallopt(M_MMAP_MAX, kUsualMappings);
  if (block != nullptr) madvise(block, size, MADV_HUGEPAGE);
  std::free(block);
}

}  // namespace flitwave
