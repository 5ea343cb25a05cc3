#include "report/describe.h"

namespace cuda4cpu {

using std::to_string;

static std::string describe_extent(debug::Index3 extent)
{
    if (extent.z != 1) return describe(extent);
    if (extent.y != 1) return "(" + to_string(extent.x) + ", " + to_string(extent.y) + ")";
    return to_string(extent.x);
}

std::string describe(debug::Index3 index)
{
    return "(" + to_string(index.x) + ", " + to_string(index.y) + ", " + to_string(index.z) + ")";
}

std::string describe(Site site) { return site.file + (":" + to_string(site.line)); }

std::string describe(const debug::Launch &launch)
{
    std::string shared = launch.dynamic_shared ? ", " + to_string(launch.dynamic_shared) : "";
    return launch.kernel->name + ("<<<" + describe_extent(launch.grid)) + ", " +
           describe_extent(launch.block) + shared + ">>>";
}

std::string describe_thread(const debug::Worker &worker)
{
    return "thread " + describe(*worker.thread_index) + " of block " +
           describe(*worker.block_index);
}

std::string describe_threads(const std::vector<const debug::Fiber *> &threads)
{
    constexpr unsigned most_ranges = 4;
    std::string text = threads.size() == 1 ? "thread " : "threads ";
    size_t first = 0;
    for (unsigned ranges = 0; first < threads.size() && ranges < most_ranges; ++ranges) {
        size_t last = first;
        while (last + 1 < threads.size() && threads[last + 1]->rank == threads[last]->rank + 1)
            ++last;
        text += (ranges ? ", " : "") + describe(threads[first]->index);
        if (last > first) text += " to " + describe(threads[last]->index);
        first = last + 1;
    }
    if (first < threads.size()) text += " and " + to_string(threads.size() - first) + " more";
    return text;
}

std::string describe_origin(const debug::Launch &launch)
{
    if (!launch.site.file) return "";
    std::string caller = launch.caller && *launch.caller ? launch.caller + std::string(", ") : "";
    std::string thread = launch.parent ? " by thread " + describe(launch.parent_thread) +
                                             " of block " + describe(launch.parent_block)
                                       : "";
    return "launched from " + caller + describe(launch.site) + thread;
}

} // namespace cuda4cpu
