// The process's __shared__ variables of fixed size, with their names, sizes and red zones.
#pragma once
#include <cuda4cpu/tables.h>
#include <mutex>

namespace cuda4cpu {

// Holds the list still while it lives.
class SharedList {
public:
    void add(SharedVariable &variable) const;
    void remove(const SharedVariable &variable) const;

    // Visits the variables listed since the one with this serial, and returns the newest's. So a
    // worker can keep up with libraries that are loaded later.
    template <class Visit> size_t visit_after(size_t serial, Visit visit) const
    {
        for (const auto *each = first_; each && each->serial > serial; each = each->next)
            visit(*each);
        return newest_serial_;
    }

private:
    static inline std::mutex mutex_;
    static inline SharedVariable *first_;
    static inline size_t newest_serial_;
    std::lock_guard<std::mutex> lock_{mutex_};
};

} // namespace cuda4cpu
