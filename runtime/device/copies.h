// Copies and fills, for streams and for graph nodes.
#pragma once
#include "device/operations.h"

namespace cuda4cpu::api {

// One side of a copy: memory, or else an array.
struct Side {
    const void *base;
    size_t pitch, height;  // of the whole
    cudaPos position = {}; // x counts bytes
    cudaArray_const_t array = nullptr;
    bool is_one_row = false; // the copy takes the array's first layer as that
    bool is_written = false;
};

struct Order {
    cudaStream_t stream;
    bool host_waits;
};
constexpr Order blocking = {nullptr, true};
inline Order in_stream(cudaStream_t stream) { return {stream, false}; }

// The extent's width counts bytes.
cudaError_t copy_pitched(Side to, Side from, cudaExtent extent, cudaMemcpyKind kind, Order order);

cudaError_t make_node_copy(const cudaMemcpy3DParms &parameters, Copy &copy);
cudaError_t make_node_fill(const cudaMemsetParamsV2 &parameters, Fill &fill);

// Fills `width` elements of 1, 2 or 4 bytes in every row. One row needs no pitch.
cudaError_t fill_elements(Side to, unsigned value, unsigned element_size, size_t width,
                          Order order);

cudaError_t check_copy_to_symbol(const void *&symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind);
cudaError_t check_copy_from_symbol(const void *&symbol, size_t size, size_t offset,
                                   cudaMemcpyKind kind);

Side side_of(const cudaPitchedPtr &memory, cudaPos position = {}, cudaArray_t array = nullptr);

cudaError_t copy_1d(void *to, const void *from, size_t size, cudaMemcpyKind kind, Order order);
cudaError_t copy_3d(const cudaMemcpy3DParms *parameters, Order order);
cudaError_t copy_3d(const cudaMemcpy3DPeerParms *parameters, Order order);

// The extent's width counts bytes.
cudaError_t fill(Side to, unsigned value, cudaExtent extent, Order order,
                 unsigned element_size = 1);

} // namespace cuda4cpu::api
