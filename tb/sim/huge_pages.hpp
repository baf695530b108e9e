#pragma once

namespace flitwave {

/// Asks that the next so many bytes of the heap be huge pages, which spares a large fabric most of its page
/// faults and TLB misses. It is only advice, and changes no result.
void prefer_huge_pages(double bytes);

}  // namespace flitwave
