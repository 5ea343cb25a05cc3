#include "device/standstill.h"
#include "debug/records.h"
#include "exec/pool.h"
#include <sys/stat.h>
#include <utility>

namespace cuda4cpu::api {

void Standstill::count_operations(int change)
{
    operations_ += change;
    disturb();
}

void Standstill::count_waiting_hosts(int change)
{
    waiting_hosts_ += change;
    disturb();
}

bool Standstill::is_sure(bool stuck, Witness &witness)
{
    // The second may pass at a debugger's prompt, so sightings are counted too.
    constexpr std::chrono::seconds second(1);
    constexpr int enough_sightings = 8;
    if (!stuck || host_can_act()) {
        disturb();
        return false;
    }
    const auto now = std::chrono::steady_clock::now();
    if (sightings_++ == 0) since_ = now;
    if (sightings_ < enough_sightings || now - since_ < second) return false;
    if (std::exchange(witness, disturbances_) != disturbances_) ++witnesses_;
    return witnesses_ == operations_;
}

bool Standstill::host_can_act() const
{
    // The folder has a link for each thread, and two more.
    struct stat threads;
    if (!waiting_hosts_ || stat("/proc/self/task", &threads) != 0 ||
        threads.st_nlink != 2 + pool_size() + waiting_hosts_)
        return true;
    // Registered memory may be shared with another process.
    for (const debug::Allocation *each = cuda4cpu_debug.allocations; each; each = each->next)
        if (each->kind == debug::MemoryKind::registered) return true;
    return false;
}

void Standstill::disturb()
{
    ++disturbances_;
    witnesses_ = sightings_ = 0;
}

} // namespace cuda4cpu::api
