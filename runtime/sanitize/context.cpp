#include "sanitize/context.h"
#include "base/modules.h"
#include "exec/worker.h"
#include <unistd.h>

namespace cuda4cpu::sanitize {
namespace {

Line &operator<<(Line &line, debug::Index3 index)
{
    return line << "(" << index.x << ", " << index.y << ", " << index.z << ")";
}

void write_extent(Line &line, debug::Index3 extent)
{
    if (extent.z != 1)
        line << extent;
    else if (extent.y != 1)
        line << "(" << extent.x << ", " << extent.y << ")";
    else
        line << extent.x;
}

} // namespace

Line own_line()
{
    Line line;
    line << "==" << getpid() << "==cuda4cpu: ";
    return line;
}

void write_thread(Line &line, const debug::Worker &worker)
{
    const debug::Launch &launch = *worker.launch;
    line << "thread " << *worker.thread_index << " of block " << *worker.block_index << " of "
         << launch.kernel->name;
    write_extent(line << "<<<", launch.grid);
    write_extent(line << ", ", launch.block);
    if (launch.dynamic_shared) line << ", " << launch.dynamic_shared;
    line << ">>>";
    if (!launch.site.file) return;
    line << ", launched from ";
    if (launch.caller && *launch.caller) line << launch.caller << ", ";
    line << launch.site.file << ":" << launch.site.line;
}

void write_binary(Line &line, const debug::Worker &worker)
{
    line << "the kernel is in ";
    if (auto module = module_at(uintptr_t(worker.launch->kernel->run))) {
        write_path(line, *module);
        write_build_id(line, *module);
    }
}

void write_stack_help(Line &line)
{
    const size_t kilobytes = busy_worker->fiber_stacks().size() >> 10;
    line << "help: each CUDA thread has " << kilobytes
         << " KB of stack; raise that with, say, CUDA4CPU_STACK_SIZE=" << 8 * kilobytes << "K";
}

} // namespace cuda4cpu::sanitize
