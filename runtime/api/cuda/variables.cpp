#include "device/variables.h"
#include "device/allocations.h"
#include "device/call.h"

using namespace cuda4cpu::api;

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol)
{
    return call(__func__, [&] {
        TRY(check_symbol(symbol, 0, 0));
        return answer(pointer, const_cast<void *>(symbol));
    });
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol)
{
    return call(__func__, [&] {
        TRY(check_symbol(symbol, 0, 0));
        return answer(size, allocation_at(symbol)->size);
    });
}
