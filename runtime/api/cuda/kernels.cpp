#include "device/kernels.h"
#include "device/call.h"
#include "device/handles.h"
#include "device/settings.h"

using namespace cuda4cpu::api;
using cuda4cpu::debug::Kernel;

namespace {

template <class Config> cudaError_t accept_hint(const void *function, Config config)
{
    Kernel kernel;
    TRY(describe(function, kernel));
    return check_config(config);
}

} // namespace

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *function)
{
    return call(__func__, [&] {
        Kernel kernel;
        TRY(describe(function, kernel));
        return answer(attributes, attributes_of(kernel));
    });
}

cudaError_t cudaFuncSetAttribute(const void *function, cudaFuncAttribute attribute, int value)
{
    return call(__func__, [&] {
        Kernel kernel;
        TRY(describe(function, kernel));
        return set_attribute(kernel, attribute, value);
    });
}

cudaError_t cudaFuncSetCacheConfig(const void *function, cudaFuncCache config)
{
    return call(__func__, [&] { return accept_hint(function, config); });
}

cudaError_t cudaFuncSetSharedMemConfig(const void *function, cudaSharedMemConfig config)
{
    return call(__func__, [&] { return accept_hint(function, config); });
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t *handle, const void *function)
{
    return call(__func__, [&] {
        Kernel kernel;
        TRY(describe(function, kernel));
        return answer(handle, static_cast<cudaFunction_t>(const_cast<void *>(function)));
    });
}

cudaError_t cudaFuncGetName(const char **name, const void *function)
{
    return call(__func__, [&] {
        Kernel kernel;
        TRY(describe(function, kernel));
        return answer(name, kernel.name);
    });
}

cudaError_t cudaFuncGetParamInfo(const void *function, size_t index, size_t *offset, size_t *size)
{
    return call(__func__, [&] {
        Kernel kernel;
        TRY(describe(function, kernel));
        TRY(valid_if(index < kernel.parameter_count));
        if (size) *size = kernel.parameters[index].size;
        return answer(offset, parameter_bytes(kernel, index + 1) - kernel.parameters[index].size);
    });
}
