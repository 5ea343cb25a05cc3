#include "device/stubs.h"
#include "base/messages.h"
#include "base/segments.h"
#include "device/call.h"
#include "device/capture.h"
#include "device/launches.h"
#include "device/observer.h"
#include "exec/worker.h"
#include <cstring>
#include <cuda4cpu/launch.h>
#include <exception>
#include <optional>
#include <unwind.h>

namespace cuda4cpu {
namespace {

// The newest configuration that no kernel has taken.
__thread Launch *newest_launch;

// The same for the threads of one block. A thread that fails may leave its own behind.
__thread Launch *newest_child;
thread_local std::pair<uint64_t, uint64_t> block_of_launches;

// Unlists the calling thread's newest configuration, if it has one.
Launch *take_launch()
{
    Launch **link = cuda4cpu_on_device ? &newest_child : &newest_launch;
    while (cuda4cpu_on_device && *link &&
           std::memcmp(&(*link)->thread, &threadIdx, sizeof threadIdx) != 0)
        link = &(*link)->outer;
    Launch *launch = *link;
    if (!launch) return nullptr;
    *link = launch->outer;
    launch->taken = true;
    return launch;
}

// Set while a stub is called only to say which kernel it is.
struct Question {
    Launch *newest_launch;
    std::optional<debug::Kernel> kernel;
};
__thread Question *question;

std::string place(const Site &site)
{
    return std::string(site.file) + ":" + std::to_string(site.line);
}

// A stub uses only the addresses of its parameters. But a sanitizer's code copies those passed by
// value and tests those passed by address, so both kinds get real memory.
__attribute__((noinline)) void call_without_arguments(const void *stub)
{
    struct Room {
        alignas(64) char bytes[32768];
    };
    static Room room;
    using Stub = void (*)(Room *, Room *, Room *, Room *, Room *, Room *, Room);
    reinterpret_cast<Stub>(const_cast<void *>(stub))(&room, &room, &room, &room, &room, &room,
                                                     room);
}

} // namespace

Launch::Launch(unsigned line, dim3 grid, dim3 block, size_t dynamic_shared, CUstream_st *stream,
               CUstream_st *default_stream, const char *file, const char *caller)
    : grid(grid), block(block), dynamic_shared(dynamic_shared),
      stream(stream ? stream : default_stream), site{file, line, 0}, caller(caller),
      outer(newest_launch), exceptions_in_flight(std::uncaught_exceptions()), taken(false),
      thread(threadIdx)
{
    if (cuda4cpu_on_device) {
        const std::pair block = {busy_worker->launch->id, busy_worker->position};
        if (std::exchange(block_of_launches, block) != block) newest_child = nullptr;
        outer = std::exchange(newest_child, this);
        return;
    }
    newest_launch = this;
}

Launch::~Launch()
{
    if (taken) return;
    take_launch();
    if (std::uncaught_exceptions() == exceptions_in_flight)
        fatal(place(site) + ": the function launched with <<<...>>> is not a __global__ function");
}

void submit(const debug::Kernel &kernel, void *const *arguments)
{
    if (question && question->newest_launch == newest_launch) {
        question->kernel = kernel;
        return;
    }
    Launch *launch = take_launch();
    if (!launch)
        fatal(std::string("the __global__ function ") + kernel.name + " (" + place(kernel.site) +
              ") was called without <<<...>>>");
    if (question) return; // the function in question is no stub, and launches kernels itself
    void *in_stub = __builtin_return_address(0);
    api::call("cudaLaunchKernel", [&] {
        api::KernelRun run = {kernel,
                              api::Arguments(kernel, arguments),
                              launch->grid,
                              launch->block,
                              launch->dynamic_shared,
                              launch->site,
                              launch->caller};
        if (api::is_capturing(launch->stream))
            run.function = _Unwind_FindEnclosingFunction(in_stub);
        const cudaError_t error = api::launch(run, launch->stream);
        if (error && api::observer) api::observer->launch_refused(run, error);
        return error;
    });
}

cudaError_t api::describe(const void *function, debug::Kernel &kernel)
{
    Unlocked unlocked;
    if (!is_code(function)) return cudaErrorInvalidDeviceFunction;
    Question asked = {newest_launch, {}};
    Question *outer = std::exchange(question, &asked);
    call_without_arguments(function);
    question = outer;
    return asked.kernel ? answer(&kernel, *asked.kernel) : cudaErrorInvalidDeviceFunction;
}

} // namespace cuda4cpu
