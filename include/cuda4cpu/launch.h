// What the rewriter turns launches, kernels and device variables into.
//
//   k<<<grid, block>>>(a)         (::cuda4cpu::Launch(LINE, grid, block), k(a))
//
//   __global__ void k(T a) BODY   void k(T a) {
//                                     struct __cuda {
//                                         static void k(T a) BODY
//                                         static constexpr auto __body() { return &k; }
//                                     };
//                                     ::cuda4cpu::start<__cuda, MAX_THREADS>(
//                                         {LINE, __builtin_FILE(), __func__, __PRETTY_FUNCTION__},
//                                         a);
//                                 }
//
// The body comes through __body() because GCC 12 takes no member of a local class as a template
// argument.
#pragma once
#include <cuda4cpu/api/execution_types.h>
#include <cuda4cpu/builtins.h>
#include <cuda4cpu/check.h>
#include <cuda4cpu/debug_abi.h>
#include <cuda4cpu/qualifiers.h>
#include <cuda4cpu/red_zones.h>
#include <stddef.h>
#include <type_traits>
#include <utility>

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define CUDA4CPU_DEFAULT_STREAM cudaStreamPerThread
#else
#define CUDA4CPU_DEFAULT_STREAM nullptr
#endif

namespace cuda4cpu {

// The configuration of the launch whose call comes next on this thread. Configurations form a
// stack, since a launch's arguments may launch too. One that no kernel takes is a fatal error.
struct CUDA4CPU_EXPORT Launch {
    Launch(unsigned line, dim3 grid, dim3 block, size_t dynamic_shared = 0,
           CUstream_st *stream = nullptr, CUstream_st *default_stream = CUDA4CPU_DEFAULT_STREAM,
           const char *file = __builtin_FILE(), const char *caller = __builtin_FUNCTION());
    Launch(const Launch &) = delete;
    ~Launch();

    dim3 grid, block;
    size_t dynamic_shared;
    CUstream_st *stream;
    Site site;
    const char *caller;
    Launch *outer;
    int exceptions_in_flight;
    bool taken;
    uint3 thread; // in a kernel, whose threads may take turns while they work out arguments
};

// Runs `kernel` with this thread's newest Launch. The record lasts only for the call.
CUDA4CPU_EXPORT void submit(const debug::Kernel &kernel, void *const *arguments);

// Lists a __device__, __constant__ or __managed__ variable for as long as it lives.
struct CUDA4CPU_EXPORT Variable {
    Variable(const volatile void *address, size_t size, const char *name, debug::MemoryKind kind,
             const volatile int &red_zone);
    // Says that the program has variables which cannot be listed, such as variable templates.
    Variable();
    Variable(const Variable &) = delete;
    ~Variable();

    const volatile void *address;
};

// Ends a CUDA thread that has a fiber to itself. Unless it gives 0, the fiber has been handed to a
// new thread of the same launch. That saves a return and a call, both hard to predict.
CUDA4CPU_EXPORT uint64_t hand_over_fiber();

namespace detail {

struct KernelSource {
    unsigned line;
    const char *file;
    const char *name;
    const char *signature;
};

template <class Tag> inline uint64_t static_shared_bytes = 0;

// A GPU copies an argument's bytes and runs no constructor or destructor. The C++ ABI passes a
// class that has such members as the address of the caller's copy, so a copy of its bytes can stand
// in.
template <class T>
constexpr bool passed_by_address =
    std::is_class_v<T> &&
    !(std::is_trivially_destructible_v<T> &&
      (std::is_trivially_copy_constructible_v<T> ||
       (!std::is_copy_constructible_v<T> && std::is_trivially_move_constructible_v<T>)));

template <class T> struct Bytes {
    alignas(T) unsigned char bytes[sizeof(T)];
};

template <class T> CUDA4CPU_INLINE T &as_lvalue(Bytes<T> &&copy)
{
    return *reinterpret_cast<T *>(&copy);
}

// As on a GPU, the argument for a reference is a pointer.
template <class T> using Argument = std::conditional_t<std::is_reference_v<T>, void *, T>;

template <class Tag, class = decltype(Tag::__body())> struct Runner;

template <class Tag, class... Parameters> struct Runner<Tag, void (*)(Parameters...)> {
    static constexpr debug::Parameter parameters[] = {
        {sizeof(Argument<Parameters>), alignof(Argument<Parameters>)}..., {0, 0}};
    static constexpr bool is_reference[] = {std::is_reference_v<Parameters>..., false};

    template <class T> using Value = std::remove_cv_t<std::remove_reference_t<T>>;
    // Numbers and pointers are loaded once for the whole loop. That also leaves none of our
    // instructions among the kernel's, where a debugger would stop in them.
    template <class T> using Held = std::conditional_t<std::is_scalar_v<T>, T, Value<T> &>;
    template <class T> using Passed = std::conditional_t<passed_by_address<T>, T &, T>;
    template <class T>
    using Given = std::conditional_t<std::is_copy_constructible_v<T>, Value<T> &, T &&>;

#ifdef __clang__
    __attribute__((no_sanitize("function")))
#endif
    static CUDA4CPU_INLINE void
    loop(Held<Parameters>... held)
    {
#ifdef __CUDA4CPU_CHECK__
        auto kernel = Tag::__body();
        asm("" : "+r"(kernel)); // inlined into run(), it would lose its instrumentation
#else
        constexpr auto kernel = Tag::__body();
#endif
        for (unsigned x = threadIdx.x;;) {
            if constexpr ((passed_by_address<Parameters> || ...)) {
                auto body = reinterpret_cast<void (*)()>(kernel);
                asm("" : "+r"(body)); // keeps the optimizer from seeing both signatures together
                reinterpret_cast<void (*)(Passed<Parameters>...)>(body)(
                    static_cast<Passed<Parameters> &&>(as_lvalue(Bytes<Value<Parameters>>(
                        reinterpret_cast<Bytes<Value<Parameters>> &>(held))))...);
            } else {
                kernel(static_cast<Given<Parameters>>(held)...);
            }
            // Nothing moves from one thread into the next, so threadIdx is true at every
            // breakpoint and every crash.
            asm volatile("" : "+r"(x) : : "memory");
            if (__builtin_expect(++x < cuda4cpu_row_end, true))
                threadIdx.x = x;
            else if (cuda4cpu_row_end == 0 && hand_over_fiber())
                x = threadIdx.x;
            else
                return;
            asm volatile("" : : : "memory");
        }
    }

    template <size_t... I>
    static CUDA4CPU_INLINE void unpack([[maybe_unused]] void *const *arguments,
                                       std::index_sequence<I...>)
    {
        loop(*static_cast<Value<Parameters> *>(std::is_reference_v<Parameters>
                                                   ? *static_cast<void **>(arguments[I])
                                                   : arguments[I])...);
    }

#ifdef __CUDA4CPU_CHECK__
    __attribute__((no_sanitize("thread", "undefined")))
#endif
    static void
    run(void *const *arguments)
    {
#ifdef __CUDA4CPU_CHECK__
        cuda4cpu_check_thread(__builtin_frame_address(0));
#endif
        unpack(arguments, std::index_sequence_for<Parameters...>());
    }
};

} // namespace detail

// `(void)&count_shared<...>` follows each __shared__ declaration in a kernel's body, and counts its
// bytes before main.
template <class Tag, int Declaration, size_t Bytes>
inline const uint64_t count_shared = detail::static_shared_bytes<Tag> += Bytes;

// The whole of a kernel's stub. It takes only the addresses of the arguments, so the runtime may
// call a stub with none, to learn which kernel a function pointer stands for. A stub is never
// inlined, so the runtime can also find that pointer from its return address.
template <class Tag, unsigned MaxThreads, class... Arguments>
CUDA4CPU_INLINE void start(const detail::KernelSource &source, Arguments &...arguments)
{
    using Runner = detail::Runner<Tag>;
    void *objects[] = {(void *)__builtin_addressof(arguments)..., nullptr};
    void *addresses[sizeof...(Arguments) + 1];
    for (size_t i = 0; i <= sizeof...(Arguments); ++i)
        addresses[i] = Runner::is_reference[i] ? &objects[i] : objects[i];
    submit({source.name,
            source.signature,
            {source.file, source.line, 0},
            &Runner::run,
            Runner::parameters,
            sizeof...(Arguments),
            MaxThreads,
            &detail::static_shared_bytes<Tag>},
           addresses);
}

} // namespace cuda4cpu
