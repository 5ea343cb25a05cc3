// The program's code and static data, as the loader mapped them.
#pragma once
#include <cstddef>

namespace cuda4cpu {

bool is_code(const void *address);

// The bytes from here to the end of the segment, or 0 if this is not writable static storage.
size_t static_bytes_from(const void *address);

} // namespace cuda4cpu
