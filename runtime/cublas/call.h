// One call of a routine, with every argument that any routine has.
//
// A routine only says which shapes its arrays have, and computes one member of a batch in one of
// BLAS's four types. All else is done here for all of them: checking the arguments, pointer modes,
// streams, batches, other types of elements, and telling the runtime what is read and written.
#pragma once
#include "cublas/numbers.h"
#include "device/routines.h"
#include <cstdlib>
#include <memory>
#include <type_traits>

struct cublasContext {
    static constexpr uint64_t alive = 0xc0dab1a5;

    uint64_t state = alive;
    cudaStream_t stream = nullptr;
    cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
    cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
    cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
    int sm_count = 0;
};

// Only in the function that the program calls.
#define CALLER (cuda4cpu::api::Caller{__func__, __builtin_return_address(0)})

namespace cuda4cpu::cublas {

using api::Caller;
using api::Use;

struct Call;

// What a parameter's type says of an array, with its address.
struct Pointer {
    char *address = nullptr;
    cudaDataType type = no_type;
    bool is_list = false; // of a pointer for each member of the batch

    template <class T> void operator=(T *given)
    {
        address = const_cast<char *>(reinterpret_cast<const char *>(given));
        type = id_of<std::remove_const_t<std::remove_pointer_t<T>>>;
        is_list = std::is_pointer_v<T>;
    }
};

struct Array {
    // How BLAS takes it. Scalars follow the pointer mode, and a packed array is on the device.
    enum Form : uint8_t { absent, scalars, packed, vector, matrix };

    // As given.
    Pointer data;
    cudaDataType type = no_type;
    int64_t ld = 0, stride = 0; // for a vector, ld is the increment
    cublasOperation_t op = CUBLAS_OP_N;
    bool in_row_order = false;

    // As the routine describes it.
    Form form = absent;
    api::Operand shape;
    int64_t least_ld = 1;
    cudaDataType wanted = no_type; // by the computation; the default is the call's type
    Array Call::*factor = nullptr; // if that is zero, this is not read
    bool on_host = false;
    char saved[5 * sizeof(double)] = {}; // the values of scalars on the host

    Array &as_scalars(Use use, int64_t count = 1);
    Array &as_packed(Use use, int64_t count);
    Array &as_vector(Use use, int64_t count);
    // The size is that of op(this).
    Array &as_matrix(Use use, int64_t rows, int64_t columns);
    Array &as_band(Use use, int64_t rows, int64_t columns, int64_t below, int64_t above);
    // These refine a shape.
    Array &triangle(const Call &call);
    Array &times(Array Call::*scalar);
    Array &as_stored();

    bool is_transposed() const { return op == CUBLAS_OP_T || op == CUBLAS_OP_C; }
    // An element of op(this). A vector is a column, and a scalar is the same everywhere.
    Number get(int64_t row = 0, int64_t column = 0) const;
    void set(Number value, int64_t row = 0, int64_t column = 0) const;
};

struct Routine {
    const char *name; // BLAS's, as openblas.h spells it
    void (*describe)(Call &call);
    void (*compute)(const Call &call);
};

struct Call {
    Call(Caller caller, const Routine &routine);

    // Keeps the first reason.
    __attribute__((format(printf, 3, 4))) void refuse(cublasStatus_t status, const char *format,
                                                      ...);
    // Refuses an array whose type is not that.
    void require_type(const Array &array, cudaDataType wanted);

    Caller caller;
    const Routine *routine;
    cudaDataType type = no_type; // in which it computes
    int64_t m = 0, n = 0, k = 0, kl = 0, ku = 0, batch = 1;
    cublasFillMode_t uplo = CUBLAS_FILL_MODE_LOWER;
    cublasDiagType_t diag = CUBLAS_DIAG_NON_UNIT;
    cublasSideMode_t side = CUBLAS_SIDE_LEFT;
    cudaDataType execution = no_type;
    cublasComputeType_t compute = cublasComputeType_t(no_type);
    cublasGemmAlgo_t algo = CUBLAS_GEMM_DEFAULT;
    unsigned epilogue = 0;
    int *host_info = nullptr;
    Array alpha, beta, c, s, result, A, B, C, D, x, y, pivots, info, bias, aux;

    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    char reason[160] = {};
};

// Checks the arguments and has the routine describe its arrays. The outcome is in `status`.
void describe(Call &call, bool scalars_on_host);

// For a call that has been described. Reports a refusal.
cublasStatus_t submit(Call &call, cudaStream_t stream);

// Both, with the settings of a handle.
cublasStatus_t run(Call &call, cublasHandle_t handle);

// Reports a failure, and returns its status.
cublasStatus_t fail(Caller caller, cublasStatus_t status, const char *reason);
cublasStatus_t check_handle(Caller caller, const cublasContext *handle);

// Zeroed memory. A program's own operator new may call CUDA, so that is avoided.
struct Release {
    void operator()(char *memory) const { std::free(memory); }
};
using Scratch = std::unique_ptr<char, Release>;
Scratch scratch(size_t size);

// A column-major matrix in memory of its own.
struct Temporary : Array {
    Temporary(cudaDataType type, int64_t rows, int64_t columns = 1);

    Scratch memory;
};

} // namespace cuda4cpu::cublas

#define CUBLAS_TRY(...)                                                                            \
    do {                                                                                           \
        if (cublasStatus_t tried = (__VA_ARGS__)) return tried;                                    \
    } while (false)
