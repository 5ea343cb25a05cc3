// Arrays, their copies, texture objects and surface objects. An argument names a fault to commit.
#include "expect.h"
#include <cmath>
#include <string>

// Today's programs may use these names.
struct texture {
    int surface;
};

template <class Function> __global__ void evaluate(Function function, float *result)
{
    *result = function();
}

template <class Function> float on_device(Function function)
{
    Buffer<float> result(1);
    evaluate<<<1, 1>>>(function, result.data);
    return result.read()[0];
}
#define ON_DEVICE(...) on_device([=] __device__ { return __VA_ARGS__; })

const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();

// Holds first, first + 1, ...
void fill(cudaArray_t array, float first = 0)
{
    cudaMemcpy3DParms copy = {};
    EXPECT_OK(cudaArrayGetInfo(nullptr, &copy.extent, nullptr, array));
    const size_t width = copy.extent.width, height = copy.extent.height += !copy.extent.height;
    Buffer<float> values(width * height * (copy.extent.depth += !copy.extent.depth), first, 1);
    copy.srcPtr = make_cudaPitchedPtr(values.data, 4 * width, width, height);
    copy.dstArray = array;
    copy.kind = cudaMemcpyDeviceToDevice;
    EXPECT_OK(cudaMemcpy3D(&copy));
}

cudaResourceDesc counting(cudaExtent extent, unsigned flags = cudaArraySurfaceLoadStore)
{
    cudaResourceDesc resource = {};
    EXPECT_OK(cudaMalloc3DArray(&resource.res.array.array, &floats, extent, flags));
    fill(resource.res.array.array);
    return resource;
}

cudaResourceDesc linear(void *memory, cudaChannelFormatDesc format, size_t size)
{
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {memory, format, size};
    return resource;
}

cudaTextureObject_t texture_of(cudaResourceDesc resource, cudaTextureDesc settings = {},
                               const cudaResourceViewDesc *view = nullptr)
{
    cudaTextureObject_t object;
    EXPECT_OK(cudaCreateTextureObject(&object, &resource, &settings, view));
    return object;
}

cudaSurfaceObject_t surface_of(cudaResourceDesc resource)
{
    cudaSurfaceObject_t object;
    EXPECT_OK(cudaCreateSurfaceObject(&object, &resource));
    return object;
}

void arrays()
{
    cudaArray_t array;
    const cudaChannelFormatDesc three = cudaCreateChannelDesc<float3>();
    EXPECT(cudaMallocArray(&array, &three, 4) == cudaErrorInvalidChannelDescriptor);
    EXPECT(cudaMallocArray(&array, &floats, 0) == cudaErrorInvalidValue);
    EXPECT(cudaMallocArray(&array, &floats, 4, 65537) == cudaErrorInvalidValue);
    EXPECT(cudaMalloc3DArray(&array, &floats, {4, 0, 4}) == cudaErrorInvalidValue);
    EXPECT(cudaMalloc3DArray(&array, &floats, {4, 5, 6}, cudaArrayCubemap) ==
           cudaErrorInvalidValue);
    EXPECT(cudaMalloc3DArray(&array, &floats, {16384, 16384, 16384}) == cudaErrorMemoryAllocation);
    const auto pair = cudaCreateChannelDesc<cudaChannelFormatKindSignedNormalized16X2>();
    EXPECT(pair.x == 16 && pair.y == 16 && pair.z == 0);
    EXPECT_OK(cudaMallocArray(&array, &pair, 4));
    EXPECT_OK(cudaFreeArray(array));
    EXPECT(cudaFreeArray(array) != cudaSuccess);
}

void copies()
{
    using Floats = std::vector<float>;
    const cudaArray_t from = counting({4, 3, 0}).res.array.array;
    const cudaArray_t to = counting({4, 3, 0}).res.array.array;
    Floats got(4);
    EXPECT_OK(cudaMemcpy2DFromArray(got.data(), 8, from, 4, 1, 8, 2, cudaMemcpyDeviceToHost));
    EXPECT(got == Floats{5, 6, 9, 10});
    EXPECT_OK(cudaMemcpy2DToArrayAsync(to, 0, 0, got.data(), 8, 4, 2, cudaMemcpyDefault));
    EXPECT_OK(cudaMemcpy2DArrayToArray(to, 12, 0, from, 0, 2, 4, 1));
    EXPECT_OK(cudaMemcpyFromArray(got.data(), to, 8, 0, 16, cudaMemcpyDeviceToHost));
    EXPECT(got == Floats{2, 8, 9, 5});
    EXPECT(cudaMemcpyToArray(to, 4, 2, got.data(), 16, cudaMemcpyDefault) == cudaErrorInvalidValue);
    EXPECT(cudaMemcpy2DToArray(to, 12, 0, got.data(), 8, 8, 1, cudaMemcpyDefault) ==
           cudaErrorInvalidValue);
    EXPECT(cudaMemcpy2DToArray(to, 0, 2, got.data(), 8, 8, 2, cudaMemcpyDefault) ==
           cudaErrorInvalidValue);
    EXPECT(cudaMemcpy2DToArray(to, 0, 0, got.data(), 8, 8, 2, cudaMemcpyDeviceToHost) ==
           cudaErrorInvalidMemcpyDirection);

    // With an array, its position and the extent count elements.
    Buffer<float> part(5);
    cudaMemcpy3DParms copy = {};
    copy.srcArray = counting({4, 3, 3}).res.array.array;
    copy.srcPos = {2, 1, 1};
    copy.dstPtr = make_cudaPitchedPtr(part.data, 12, 3, 1);
    copy.extent = {2, 1, 2};
    copy.kind = cudaMemcpyDeviceToDevice;
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaGraphExec_t executable;
    EXPECT_OK(cudaGraphCreate(&graph, 0));
    EXPECT_OK(cudaGraphAddMemcpyNode(&node, graph, nullptr, 0, &copy));
    EXPECT_OK(cudaGraphInstantiate(&executable, graph, 0));
    EXPECT_OK(cudaGraphLaunch(executable, 0));
    EXPECT(part.read() == Floats{18, 19, 0, 30, 31});
    copy.srcPos.z = 2;
    EXPECT(cudaMemcpy3D(&copy) == cudaErrorInvalidValue);
}

void linear_memory()
{
    Buffer<unsigned char> bytes(512, 0, 1);
    const auto format = cudaCreateChannelDesc<uchar2>();
    const auto pairs = texture_of(linear(bytes.data, format, 20));
    EXPECT(ON_DEVICE(tex1Dfetch<uchar2>(pairs, 9).y) == 19);
    EXPECT(ON_DEVICE(tex1Dfetch<uchar2>(pairs, 10).y + tex1Dfetch<uchar2>(pairs, -1).y) == 0);

    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {bytes.data, format, 5, 4, 64};
    cudaTextureDesc settings = {};
    settings.readMode = cudaReadModeNormalizedFloat;
    const auto pitched = texture_of(resource, settings);
    EXPECT(ON_DEVICE(tex2D<float2>(pitched, 99, 2).x) == 136 / 255.f);
    EXPECT(ON_DEVICE(tex2D<float2>(pitched, NAN, INFINITY).x) == 192 / 255.f);
    settings.sRGB = 1;
    const auto srgb = texture_of(resource, settings);
    EXPECT(std::fabs(ON_DEVICE(tex2D<float2>(srgb, 0, 2).x) - 0.21586f) < 1e-4); // of 128

    cudaTextureObject_t object;
    auto refusal = [&](cudaResourceDesc with) {
        return cudaCreateTextureObject(&object, &with, &settings, nullptr);
    };
    EXPECT(refusal(linear(bytes.data + 2, format, 20)) == cudaErrorInvalidValue);
    EXPECT(refusal(linear(&object, format, 8)) == cudaErrorInvalidValue);
    EXPECT(refusal(linear(bytes.data, cudaCreateChannelDesc<int>(), 8)) ==
           cudaErrorInvalidNormSetting);
    settings = {};
    settings.filterMode = cudaFilterModeLinear;
    EXPECT(refusal(resource) == cudaErrorInvalidFilterSetting);

    EXPECT_OK(cudaGetTextureObjectResourceDesc(&resource, pairs));
    EXPECT(resource.res.linear.sizeInBytes == 20);
    for (int i = 0; i < 3000; ++i) EXPECT_OK(cudaDestroyTextureObject(texture_of(resource)));
    EXPECT_OK(cudaDestroyTextureObject(pairs));
    EXPECT(cudaDestroyTextureObject(pairs) == cudaErrorInvalidValue);
}

void mipmaps_and_views()
{
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeMipmappedArray;
    EXPECT_OK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &floats, {8, 2, 0}, 99));
    cudaArray_t array;
    for (int level = 0; level < 4; ++level) {
        EXPECT_OK(cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level));
        fill(array, 100 * level);
    }
    EXPECT(cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, 4) != cudaSuccess);
    cudaTextureDesc settings = {};
    settings.normalizedCoords = 1;
    settings.maxMipmapLevelClamp = 2;
    const auto whole = texture_of(resource, settings);
    EXPECT(ON_DEVICE(tex2DLod<float>(whole, 0, 0, 3)) == 200);
    EXPECT(ON_DEVICE(tex2DGrad<float>(whole, 0, 0, {0.25f, 0}, {0, 0.5f})) == 100);
    // This footprint is 4 texels by 1. Its samples fall on columns 2, 3, 4 and 5 of level 0.
    settings.maxAnisotropy = 16;
    const auto sharp = texture_of(resource, settings);
    EXPECT(ON_DEVICE(tex2DGrad<float>(sharp, 0.5f, 0, {0.5f, 0}, {0, 0.5f})) == 3.5f);
    EXPECT(ON_DEVICE(tex2DGrad<float>(whole, 0.5f, 0, {0.5f, 0}, {0, 0.5f})) == 201);
    EXPECT(ON_DEVICE(tex2DGrad<float>(sharp, 0, 0, {0.25f, 0}, {0, 1})) == 100);
    const cudaResourceViewDesc view = {cudaResViewFormatUnsignedShort2, 8, 2, 0, 1, 2, 0, 0, {}};
    const auto viewed = texture_of(resource, settings, &view);
    EXPECT(ON_DEVICE(tex2D<ushort2>(viewed, 0, 0).y) == 0x42c8); // the upper half of 100.f
    EXPECT_OK(cudaFreeMipmappedArray(resource.res.mipmap.mipmap));
}

void centres()
{
    cudaTextureDesc settings = {};
    settings.filterMode = cudaFilterModeLinear;
    const auto plane = texture_of(counting({4, 2, 0}), settings);
    EXPECT(ON_DEVICE(tex2D<float>(plane, 2.5f, 1.5f)) == 6);
    EXPECT(ON_DEVICE(tex2D<float>(plane, 2.5f, 1.25f)) == 5);
    Buffer<float> values(8, 0, 1);
    const auto pairs = texture_of(linear(values.data, cudaCreateChannelDesc<float2>(), 24));
    EXPECT(ON_DEVICE(tex1Dfetch<float2>(pairs, 2).y + tex1Dfetch<float2>(pairs, 3).y) == 5);
}

void seamless_cubemap()
{
    cudaTextureDesc settings = {};
    settings.normalizedCoords = settings.seamlessCubemap = 1;
    settings.filterMode = cudaFilterModeLinear;
    const auto cube = texture_of(counting({1, 1, 6}, cudaArrayCubemap), settings);
    EXPECT(ON_DEVICE(texCubemap<float>(cube, 0, -1, 0)) == 3);
    EXPECT(ON_DEVICE(texCubemap<float>(cube, -1, 0, 1)) == (1 + 4) / 2.f);
    EXPECT(std::fabs(ON_DEVICE(texCubemap<float>(cube, 1, 1, -1)) - (0 + 2 + 5) / 3.f) < 1e-6);
}

__global__ void write_surfaces(cudaSurfaceObject_t plane, cudaSurfaceObject_t volume)
{
    surf2Dwrite(make_float2(-1, -2), plane, 8, 1);
    surf2Dwrite(-3.f, plane, 16, 0, cudaBoundaryModeZero);
    surf2Dwrite(-4.f, plane, -4, 9, cudaBoundaryModeClamp);
    float value;
    surf3Dread(&value, volume, 4, 1, 1);
    surf3Dwrite(-value, volume, 0, 0, 1);
}

void surfaces()
{
    const cudaResourceDesc resource = counting({4, 2, 0});
    const auto plane = surface_of(resource), volume = surface_of(counting({2, 2, 2}));
    const auto layers =
        surface_of(counting({2, 0, 3}, cudaArrayLayered | cudaArraySurfaceLoadStore));
    write_surfaces<<<1, 1>>>(plane, volume);
    std::vector<float> got(8);
    EXPECT_OK(cudaMemcpy2DFromArray(got.data(), 16, resource.res.array.array, 0, 0, 16, 2,
                                    cudaMemcpyDefault));
    EXPECT(got == std::vector<float>{0, 1, 2, 3, -4, 5, -1, -2});
    EXPECT(ON_DEVICE(surf3Dread<float>(volume, 0, 0, 1)) == -7);
    EXPECT(ON_DEVICE(surf1DLayeredread<float>(layers, 4, 2)) == 5);
    EXPECT(ON_DEVICE(surf2Dread<float>(plane, 4, 2, cudaBoundaryModeZero)) == 0);
    EXPECT(ON_DEVICE(surf2Dread<float>(plane, 400, 0, cudaBoundaryModeClamp)) == 3);
}

__global__ void fetch(cudaTextureObject_t object) { tex3D<float>(object, 0, 0, 0); } // mark: fetch
__global__ void store(cudaSurfaceObject_t object, int x)
{
    surf2Dwrite(1.f, object, x, 1); // mark: store
}

void commit(const std::string &fault)
{
    const cudaResourceDesc resource = counting({4, 2, 0});
    const cudaSurfaceObject_t surface = surface_of(resource);
    cudaTextureObject_t object = texture_of(resource);
    if (fault == "destroyed") cudaDestroyTextureObject(object);
    if (fault == "freed") cudaFreeArray(resource.res.array.array);
    if (fault == "garbage") object = 0xdeadbeefcafe;
    if (fault == "surface") object = surface;
    if (fault == "layered") object = texture_of(counting({2, 2, 2}, cudaArrayLayered));
    fetch<<<2, 32>>>(object);
    store<<<1, 1>>>(surface, fault == "misaligned" ? 3 : 16);
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
}

int main(int count, char **arguments)
{
    if (count > 1) return commit(arguments[1]), 0;
    arrays();
    copies();
    linear_memory();
    mipmaps_and_views();
    centres();
    seamless_cubemap();
    surfaces();
    EXPECT_OK(cudaDeviceReset());
}
