// The order between a kernel and the work that it enqueues.
//
// To all other work, a family is one operation: its members have the stream and the serial of the
// host's launch. Within it, order is kept in each parent's graph of releases. A launch releases to
// its stream what its thread knows, and a mark that stands for the child's whole run.
#pragma once
#include "check/releases.h"
#include "check/timeline.h"
#include "device/children.h"

namespace cuda4cpu::check {

class Inspector;

struct Origin {
    std::shared_ptr<Work> parent;
    std::shared_ptr<Releases> releases; // the parent's, which hold `known`
    const Node *known;
    uint64_t mark; // no block has this position
    uint32_t depth;
    bool is_tail;
};

// The running thread has enqueued `child`, which records or awaits an event if one is given.
void begin_child(Inspector &thread, Work &child, api::ChildStream stream, const void *recorded,
                 const void *awaited);
void await_children(Inspector &thread);

inline bool are_related(const Work &one, const Work &other) { return one.serial == other.serial; }

// Whether a relative's access comes before all of `work`.
bool precedes_relative(const Track &relative, Stamp earlier, const Work &work);

// The mark of the child of `work` that is `relative` or its ancestor, or an event that nobody
// knows.
Event mark_of_branch(const Work &relative, const Work &work);

} // namespace cuda4cpu::check
