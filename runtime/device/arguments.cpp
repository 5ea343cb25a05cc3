#include "device/arguments.h"
#include "device/handles.h"
#include <cstring>

namespace cuda4cpu::api {

Arguments::Arguments(const debug::Kernel &kernel, void *const *values)
{
    const size_t count = kernel.parameter_count;
    size_t size = (count + 1) * sizeof(void *);
    for (size_t i = 0; i < count; ++i)
        size += kernel.parameters[i].alignment + kernel.parameters[i].size;
    auto *pointers = reinterpret_cast<void **>(Mallocator<char>().allocate(size));
    block.reset(pointers, [](void **memory) { std::free(memory); }, Mallocator<char>());

    auto next = reinterpret_cast<uintptr_t>(pointers + count + 1);
    for (size_t i = 0; i < count; ++i) {
        const debug::Parameter &parameter = kernel.parameters[i];
        next = round_up(next, parameter.alignment);
        pointers[i] = std::memcpy(reinterpret_cast<void *>(next), values[i], parameter.size);
        next += parameter.size;
    }
    pointers[count] = nullptr;
}

} // namespace cuda4cpu::api
