// Arrays and mipmaps. An array is an allocation of packed rows, whose address the program never
// sees.
#pragma once
#include "device/operations.h"

namespace cuda4cpu::api {

struct TexelFormat {
    enum Kind { signed_integer, unsigned_integer, floating } kind;
    unsigned channels, channel_size;
    bool is_normalized = false; // whatever the texture's read mode

    size_t size() const { return size_t(channels) * channel_size; }
};

cudaError_t parse_format(const cudaChannelFormatDesc *given, TexelFormat &format);

// Elements in memory. No size is 0, and `depth` counts slices, layers or faces.
struct Image : Rows {
    int width, height, depth;
};

struct Array {
    // As the program gave them.
    cudaChannelFormatDesc channels;
    cudaExtent extent;
    unsigned flags;

    int type; // as cudaTextureType2D
    TexelFormat format;
    Image image;
    bool is_level; // of a mipmap, which owns it
};

// Each gives null for a bad handle.
const Array *find_array(cudaArray_const_t handle);
const Vector<cudaArray_t> *find_levels(cudaMipmappedArray_const_t handle);

// Forgets them all, once their memory has been released.
void reset_arrays();

cudaError_t make_array(cudaArray_t *handle, const cudaChannelFormatDesc *channels,
                       cudaExtent extent, unsigned flags);

cudaError_t make_mipmap(cudaMipmappedArray_t *mipmap, const cudaChannelFormatDesc *format,
                        cudaExtent extent, unsigned levels, unsigned flags);

// As cudaFree does, these first wait for all work.
cudaError_t free_array(cudaArray_t array);
cudaError_t free_mipmap(cudaMipmappedArray_t mipmap);

} // namespace cuda4cpu::api
