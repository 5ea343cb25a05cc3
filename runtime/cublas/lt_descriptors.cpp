#include "cublas/lt_descriptors.h"
#include "cublas/call.h"
#include <cstddef>
#include <cstring>
#include <new>

using namespace cuda4cpu::cublas;

namespace cuda4cpu::cublas {
namespace {

struct Attribute {
    int id;
    size_t offset, size;
};

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a type
#define FIELD(Contents, id, field) {id, offsetof(Contents, field), sizeof(Contents{}.field)}
#define LAYOUT(name, field) FIELD(Layout, CUBLASLT_MATRIX_LAYOUT_##name, field)
#define MATMUL(name, field) FIELD(Matmul, CUBLASLT_MATMUL_DESC_##name, field)
#define PREFERENCE(name, field) FIELD(Preference, CUBLASLT_MATMUL_PREF_##name, field)

constexpr Attribute layout_attributes[] = {
    LAYOUT(TYPE, type),
    LAYOUT(ORDER, order),
    LAYOUT(ROWS, rows),
    LAYOUT(COLS, columns),
    LAYOUT(LD, ld),
    LAYOUT(BATCH_COUNT, batch_count),
    LAYOUT(STRIDED_BATCH_OFFSET, stride),
    LAYOUT(PLANE_OFFSET, plane_offset),
    LAYOUT(BATCH_MODE, batch_mode),
};

constexpr Attribute matmul_attributes[] = {
    MATMUL(COMPUTE_TYPE, compute_type),
    MATMUL(SCALE_TYPE, scale_type),
    MATMUL(POINTER_MODE, pointer_mode),
    MATMUL(TRANSA, on_a),
    MATMUL(TRANSB, on_b),
    MATMUL(TRANSC, on_c),
    MATMUL(FILL_MODE, fill_mode),
    MATMUL(EPILOGUE, epilogue),
    MATMUL(BIAS_POINTER, bias),
    MATMUL(BIAS_BATCH_STRIDE, bias_stride),
    MATMUL(BIAS_DATA_TYPE, bias_type),
    MATMUL(EPILOGUE_AUX_POINTER, aux),
    MATMUL(EPILOGUE_AUX_LD, aux_ld),
    MATMUL(EPILOGUE_AUX_BATCH_STRIDE, aux_stride),
    MATMUL(EPILOGUE_AUX_DATA_TYPE, aux_type),
    MATMUL(ALPHA_VECTOR_BATCH_STRIDE, alpha_stride),
    MATMUL(SM_COUNT_TARGET, sm_count),
    MATMUL(FAST_ACCUM, fast_accumulation),
    MATMUL(A_SCALE_POINTER, scales[0]),
    MATMUL(B_SCALE_POINTER, scales[1]),
    MATMUL(C_SCALE_POINTER, scales[2]),
    MATMUL(D_SCALE_POINTER, scales[3]),
    MATMUL(AMAX_D_POINTER, scales[4]),
    MATMUL(EPILOGUE_AUX_SCALE_POINTER, scales[5]),
    MATMUL(EPILOGUE_AUX_AMAX_POINTER, scales[6]),
};

constexpr Attribute preference_attributes[] = {
    PREFERENCE(SEARCH_MODE, search_mode),
    PREFERENCE(MAX_WORKSPACE_BYTES, workspace),
    PREFERENCE(REDUCTION_SCHEME_MASK, reduction_schemes),
    PREFERENCE(MIN_ALIGNMENT_A_BYTES, alignments[0]),
    PREFERENCE(MIN_ALIGNMENT_B_BYTES, alignments[1]),
    PREFERENCE(MIN_ALIGNMENT_C_BYTES, alignments[2]),
    PREFERENCE(MIN_ALIGNMENT_D_BYTES, alignments[3]),
    PREFERENCE(MAX_WAVES_COUNT, waves),
    PREFERENCE(IMPL_MASK, implementations),
};

cublasStatus_t invalid(Caller caller, const char *reason)
{
    return fail(caller, CUBLAS_STATUS_INVALID_VALUE, reason);
}

template <class Contents, class Opaque>
cublasStatus_t initialize(Caller caller, Opaque *descriptor, const Contents &contents)
{
    if (!descriptor) return invalid(caller, "the descriptor is null");
    new (contents_of<Contents>(descriptor)) Contents(contents);
    return CUBLAS_STATUS_SUCCESS;
}

template <class Contents, class Opaque>
cublasStatus_t make(Caller caller, Opaque **made, const Contents &contents)
{
    if (!made) return invalid(caller, "the result's address is null");
    *made = reinterpret_cast<Opaque *>(scratch(sizeof(Opaque)).release());
    return initialize(caller, *made, contents);
}

// Copies from `value` if that is const, and else to it.
template <size_t count, class Value>
cublasStatus_t access(Caller caller, const Attribute (&table)[count], void *descriptor, int id,
                      Value *value, size_t size, size_t *written = nullptr)
{
    const Attribute *found = std::find_if(
        table, table + count, [id](const Attribute &attribute) { return attribute.id == id; });
    if (!descriptor) return invalid(caller, "the descriptor is null");
    if (found == table + count) return invalid(caller, "there is no such attribute");
    if (written) *written = found->size;
    if (written && !size) return CUBLAS_STATUS_SUCCESS;
    if (!value || size != found->size) return invalid(caller, "the value is of the wrong size");
    char *field = static_cast<char *>(descriptor) + found->offset;
    if constexpr (std::is_const_v<Value>)
        std::memcpy(field, value, size);
    else
        std::memcpy(value, field, size);
    return CUBLAS_STATUS_SUCCESS;
}

} // namespace
} // namespace cuda4cpu::cublas

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define AND(...) , __VA_ARGS__
#define DESCRIPTOR(name, Id, table, parameters, ...)                                               \
    cublasStatus_t name##Create(name##_t *made parameters)                                         \
    {                                                                                              \
        return make(CALLER, made, __VA_ARGS__);                                                    \
    }                                                                                              \
    cublasStatus_t name##Init(name##_t storage parameters)                                         \
    {                                                                                              \
        return initialize(CALLER, storage, __VA_ARGS__);                                           \
    }                                                                                              \
    cublasStatus_t name##Destroy(name##_t descriptor)                                              \
    {                                                                                              \
        std::free(descriptor);                                                                     \
        return CUBLAS_STATUS_SUCCESS;                                                              \
    }                                                                                              \
    cublasStatus_t name##SetAttribute(name##_t descriptor, Id id, const void *value, size_t size)  \
    {                                                                                              \
        return access(CALLER, table, descriptor, id, value, size);                                 \
    }                                                                                              \
    cublasStatus_t name##GetAttribute(name##_t descriptor, Id id, void *value, size_t size,        \
                                      size_t *written)                                             \
    {                                                                                              \
        return access(CALLER, table, descriptor, id, value, size, written);                        \
    }
// NOLINTEND(bugprone-macro-parentheses)

DESCRIPTOR(cublasLtMatrixLayout, cublasLtMatrixLayoutAttribute_t, layout_attributes,
           AND(cudaDataType type, uint64_t rows, uint64_t columns, int64_t ld),
           Layout{type, rows, columns, ld})
DESCRIPTOR(cublasLtMatmulDesc, cublasLtMatmulDescAttributes_t, matmul_attributes,
           AND(cublasComputeType_t compute_type, cudaDataType scale_type),
           Matmul{compute_type, scale_type})
DESCRIPTOR(cublasLtMatmulPreference, cublasLtMatmulPreferenceAttributes_t, preference_attributes, ,
           Preference{})
