// Handles and their settings, versions, and the copies of vectors and matrices.
#include "cublas/call.h"
#include "cublas/openblas.h"
#include <cublasLt.h>
#include <new>

using namespace cuda4cpu::cublas;

namespace cuda4cpu::cublas {
namespace {

cublasStatus_t require(Caller caller, bool is_met, const char *otherwise)
{
    return is_met ? CUBLAS_STATUS_SUCCESS : fail(caller, CUBLAS_STATUS_INVALID_VALUE, otherwise);
}

template <class T> cublasStatus_t give(Caller caller, T *destination, T value)
{
    CUBLAS_TRY(require(caller, destination, "the result's address is null"));
    *destination = value;
    return CUBLAS_STATUS_SUCCESS;
}

// Both libraries have one kind of handle, as cuBLASLt takes those of cuBLAS too.
template <class Handle> cublasStatus_t create(Caller caller, Handle *handle)
{
    load_openblas();
    CUBLAS_TRY(give(caller, handle, Handle()));
    char *memory = scratch(sizeof(cublasContext)).release();
    return give(caller, handle, reinterpret_cast<Handle>(new (memory) cublasContext));
}

cublasStatus_t destroy(Caller caller, cublasHandle_t handle)
{
    CUBLAS_TRY(check_handle(caller, handle));
    *const_cast<volatile uint64_t *>(&handle->state) = 0;
    std::free(handle);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t transfer(Caller caller, int64_t rows, int64_t columns, int64_t element_size,
                        const void *from, int64_t from_ld, void *to, int64_t to_ld,
                        cudaMemcpyKind kind, const cudaStream_t *stream)
{
    CUBLAS_TRY(require(caller, rows >= 0 && columns >= 0, "a size is negative"));
    CUBLAS_TRY(require(caller, element_size > 0 && from_ld > 0 && to_ld > 0,
                       "the element's size, increments and leading dimensions must be positive"));
    if (columns == 1 || (from_ld == rows && to_ld == rows)) {
        from_ld = to_ld = rows *= columns;
        columns = 1;
    }
    const size_t to_pitch = to_ld * element_size, from_pitch = from_ld * element_size;
    const size_t width = rows * element_size;
    cudaError_t error;
    if (columns == 1) // a pitch has a lower limit than a size
        error = stream ? cudaMemcpyAsync(to, from, width, kind, *stream)
                       : cudaMemcpy(to, from, width, kind);
    else if (stream)
        error = cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, columns, kind, *stream);
    else
        error = cudaMemcpy2D(to, to_pitch, from, from_pitch, width, columns, kind);
    return error ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

struct StatusText {
    cublasStatus_t status;
    const char *name, *text;
};

const StatusText &text_of(cublasStatus_t status)
{
#define STATUS(name, value, text) {name, #name, text},
    static constexpr StatusText texts[] = {CUBLAS4CPU_STATUSES(STATUS)};
#undef STATUS
    static constexpr StatusText unknown = {{}, "<unknown>", "an unknown status"};
    for (const StatusText &each : texts)
        if (each.status == status) return each;
    return unknown;
}

} // namespace
} // namespace cuda4cpu::cublas

extern "C" {

cublasStatus_t cublasCreate(cublasHandle_t *handle) { return create(CALLER, handle); }
cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle) { return create(CALLER, handle); }
cublasStatus_t cublasDestroy(cublasHandle_t handle) { return destroy(CALLER, handle); }

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle)
{
    return destroy(CALLER, reinterpret_cast<cublasHandle_t>(handle));
}

// No routine needs one.
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t)
{
    CUBLAS_TRY(check_handle(CALLER, handle));
    return require(CALLER, uintptr_t(workspace) % 256 == 0, "it must be aligned to 256 bytes");
}

cublasStatus_t cublasGetVersion(cublasHandle_t, int *version)
{
    return give(CALLER, version, CUBLAS_VERSION);
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int *value)
{
    constexpr int parts[] = {CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH};
    CUBLAS_TRY(require(CALLER, unsigned(type) <= PATCH_LEVEL, "there is no such property"));
    return give(CALLER, value, parts[type]);
}

size_t cublasLtGetVersion() { return CUBLAS_VERSION; }
size_t cublasGetCudartVersion() { return CUDART_VERSION; }
const char *cublasGetStatusName(cublasStatus_t status) { return text_of(status).name; }
const char *cublasGetStatusString(cublasStatus_t status) { return text_of(status).text; }

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define SETTING(Name, T, field, is_valid)                                                          \
    cublasStatus_t cublasSet##Name(cublasHandle_t handle, T value)                                 \
    {                                                                                              \
        CUBLAS_TRY(check_handle(CALLER, handle));                                                  \
        CUBLAS_TRY(require(CALLER, is_valid, "there is no such value"));                           \
        return give(CALLER, &handle->field, value);                                                \
    }                                                                                              \
    cublasStatus_t cublasGet##Name(cublasHandle_t handle, T *value)                                \
    {                                                                                              \
        CUBLAS_TRY(check_handle(CALLER, handle));                                                  \
        return give(CALLER, value, handle->field);                                                 \
    }
SETTING(Stream, cudaStream_t, stream, true)
SETTING(PointerMode, cublasPointerMode_t, pointer_mode, unsigned(value) <= 1)
SETTING(AtomicsMode, cublasAtomicsMode_t, atomics_mode, unsigned(value) <= 1)
SETTING(MathMode, cublasMath_t, math_mode,
        unsigned(value & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) <= 4)
SETTING(SmCountTarget, int, sm_count, value >= 0)

// A vector is a matrix of one row.
#define TRANSFERS(verb, kind, I, width)                                                            \
    cublasStatus_t verb##Vector##width(I n, I size, const void *x, I incx, void *y, I incy)        \
    {                                                                                              \
        return transfer(CALLER, 1, n, size, x, incx, y, incy, kind, nullptr);                      \
    }                                                                                              \
    cublasStatus_t verb##VectorAsync##width(I n, I size, const void *x, I incx, void *y, I incy,   \
                                            cudaStream_t stream)                                   \
    {                                                                                              \
        return transfer(CALLER, 1, n, size, x, incx, y, incy, kind, &stream);                      \
    }                                                                                              \
    cublasStatus_t verb##Matrix##width(I m, I n, I size, const void *A, I lda, void *B, I ldb)     \
    {                                                                                              \
        return transfer(CALLER, m, n, size, A, lda, B, ldb, kind, nullptr);                        \
    }                                                                                              \
    cublasStatus_t verb##MatrixAsync##width(I m, I n, I size, const void *A, I lda, void *B,       \
                                            I ldb, cudaStream_t stream)                            \
    {                                                                                              \
        return transfer(CALLER, m, n, size, A, lda, B, ldb, kind, &stream);                        \
    }
TRANSFERS(cublasSet, cudaMemcpyHostToDevice, int, )
TRANSFERS(cublasGet, cudaMemcpyDeviceToHost, int, )
TRANSFERS(cublasSet, cudaMemcpyHostToDevice, int64_t, _64)
TRANSFERS(cublasGet, cudaMemcpyDeviceToHost, int64_t, _64)

#define ALSO_AS(other, name) decltype(name) other __attribute__((alias(#name)));
#define ALSO_V2(name) ALSO_AS(name##_v2, name)
// NOLINTEND(bugprone-macro-parentheses)
ALSO_V2(cublasCreate)
ALSO_V2(cublasDestroy)
ALSO_V2(cublasGetVersion)
ALSO_V2(cublasSetWorkspace)
ALSO_V2(cublasSetStream)
ALSO_V2(cublasGetStream)
ALSO_V2(cublasSetPointerMode)
ALSO_V2(cublasGetPointerMode)
ALSO_AS(cublasLtGetCudartVersion, cublasGetCudartVersion)
ALSO_AS(cublasLtGetProperty, cublasGetProperty)
ALSO_AS(cublasLtGetStatusName, cublasGetStatusName)
ALSO_AS(cublasLtGetStatusString, cublasGetStatusString)
}
