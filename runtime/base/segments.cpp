#include "base/segments.h"
#include <cstdint>
#include <link.h>

namespace cuda4cpu {
namespace {

size_t bytes_from(const void *address, unsigned permission)
{
    struct Search {
        uintptr_t address;
        unsigned permission;
        size_t bytes;
    } search = {reinterpret_cast<uintptr_t>(address), permission, 0};

    dl_iterate_phdr(
        [](dl_phdr_info *object, size_t, void *data) {
            auto &search = *static_cast<Search *>(data);
            for (int i = 0; i < object->dlpi_phnum; ++i) {
                const auto &segment = object->dlpi_phdr[i];
                size_t offset = search.address - object->dlpi_addr - segment.p_vaddr;
                if (segment.p_type == PT_LOAD && (segment.p_flags & search.permission) &&
                    offset < segment.p_memsz)
                    search.bytes = segment.p_memsz - offset;
            }
            return int(search.bytes > 0);
        },
        &search);
    return search.bytes;
}

} // namespace

bool is_code(const void *address) { return bytes_from(address, PF_X) > 0; }

size_t static_bytes_from(const void *address) { return bytes_from(address, PF_W); }

} // namespace cuda4cpu
