// A first-in, first-out queue of CUDA threads, linked through their records.
#pragma once
#include <cuda4cpu/debug_abi.h>

namespace cuda4cpu {

class Queue {
public:
    Queue() = default;
    Queue(const Queue &) = delete;

    bool empty() const { return !first_; }
    debug::Fiber *first() const { return first_; }
    bool ends_with(const debug::Fiber *thread) const { return end_ == &thread->next; }

    void clear()
    {
        first_ = nullptr;
        end_ = &first_;
    }

    void push(debug::Fiber *thread)
    {
        thread->next = nullptr;
        *end_ = thread;
        end_ = &thread->next;
    }

    debug::Fiber *pop()
    {
        debug::Fiber *thread = first_;
        first_ = thread->next;
        if (__builtin_expect(!first_, false)) end_ = &first_;
        return thread;
    }

    // Moves all of `other` to the front of this queue.
    void take_in_front(Queue &other)
    {
        if (other.empty()) return;
        if (empty()) end_ = other.end_;
        *other.end_ = first_;
        first_ = other.first_;
        other.clear();
    }

private:
    debug::Fiber *first_ = nullptr;
    debug::Fiber **end_ = &first_;
};

} // namespace cuda4cpu
