#include "device/call.h"
#include "base/messages.h"
#include "debug/records.h"
#include "device/children.h"
#include "device/contexts.h"
#include "device/error_text.h"
#include "device/observer.h"
#include <cuda4cpu/builtins.h>

namespace cuda4cpu::api {

std::mutex state_mutex;
__thread Caller current_call;
__thread bool in_host_function;
DeviceFailure device_failure;
ApiObserver *observer;

namespace {

__thread cudaError_t last_error;

cudaError_t sticky_error() { return device_failure.noticed ? device_failure.error : cudaSuccess; }

} // namespace

cudaError_t admit(Needs needs)
{
    TRY(enter_context(needs));
    if (needs == Needs::nothing) return cudaSuccess;
    return in_host_function ? cudaErrorNotPermitted : sticky_error();
}

void refuse_in_kernel(const char *function)
{
    if (cuda4cpu_on_device && !is_for_kernels(function))
        fatal(std::string("a kernel called ") + function + ", which only the host can call");
}

void report_failure(const char *function, cudaError_t error)
{
    if (cuda4cpu_on_device) {
        std::lock_guard lock(state_mutex);
        exchange_thread_error(error);
    } else if (driver_call) {
        function = driver_call->function;
    } else {
        last_error = error;
    }
    if (observer) observer->call_failed(error);
    cuda4cpu_on_api_error(function, error_name(error));
}

void forget_errors()
{
    device_failure = {};
    last_error = cudaSuccess;
}

cudaError_t fetch_last_error(bool clear)
{
    std::lock_guard lock(state_mutex);
    if (observer) observer->last_error_fetched();
    if (cuda4cpu_on_device) {
        const cudaError_t error = exchange_thread_error(cudaSuccess);
        if (!clear) exchange_thread_error(error);
        return error;
    }
    cudaError_t error = last_error ? last_error : sticky_error();
    if (clear) last_error = cudaSuccess;
    return error;
}

} // namespace cuda4cpu::api
