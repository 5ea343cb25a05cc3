// Makes the lanes of a warp meet in warp functions and in __activemask().
#include "exec/direct_calls.h"
#include "exec/worker.h"
#include <cuda4cpu/progress.h>
#include <tuple>

namespace cuda4cpu {

static void mark_ready(debug::Fiber *warp, uint64_t lanes)
{
    if (lanes == ~uint32_t()) {
#pragma GCC unroll 32
        for (uint32_t lane = 0; lane < 32; ++lane) warp[lane].state = debug::FiberState::ready;
        return;
    }
    for (; lanes; lanes &= lanes - 1) warp[__builtin_ctzll(lanes)].state = debug::FiberState::ready;
}

// The usual paths make no call but their last, and so save no register.
CUDA4CPU_INLINE uint64_t Worker::wait_for_warp(uint32_t function, uint64_t mask, uint64_t value,
                                               Site site)
{
    if (__builtin_expect(WarpOp(function) == lap_.op && mask == lap_.mask && !watched, true))
        return pass_warp_call_in_lap(function, value, site);
    if (!running || lap_.first) return wait_for_warp_slowly(function, mask, value, site);
    return queue_in_warp(function, mask, value, site);
}

__attribute__((noinline)) uint64_t Worker::wait_for_warp_slowly(uint32_t function, uint64_t mask,
                                                                uint64_t value, Site site)
{
    self();
    return queue_in_warp(function, mask, value, site);
}

CUDA4CPU_INLINE uint64_t Worker::pass_warp_call_in_lap(uint32_t function, uint64_t value, Site site)
{
    Fiber *thread = running, *next = thread->next;
    thread->site = site;
    thread->state = FiberState::at_warp_function;
    calls_[thread->rank].set(function, value);
    if (__builtin_expect(thread == lap_.last, false)) return finish_warp_lap();
    make_running(next);
    return cuda4cpu_switch(&thread->stack_pointer, next->stack_pointer, results_[next->rank]);
}

__attribute__((noinline)) uint64_t Worker::finish_warp_lap()
{
    Fiber *thread = running, *next = lap_.first;
    give_warp_results(*thread, lap_.lanes);
    make_running(next);
    return cuda4cpu_switch(&thread->stack_pointer, next->stack_pointer, results_[next->rank]);
}

CUDA4CPU_INLINE uint64_t Worker::queue_in_warp(uint32_t function, uint64_t mask, uint64_t value,
                                               Site site)
{
    Fiber *thread = running;
    thread->site = site;
    thread->state = FiberState::at_warp_function;
    thread->warp_mask = mask;
    calls_[thread->rank].set(function, value);
    const Lane lane = lanes_[thread->rank];
    Warp &warp = *lane.warp;
    if (__builtin_expect(warp.mask != mask || warp.op != WarpOp(function), false)) {
        warp.is_mixed |= warp.waiting != 0;
        warp.mask = mask;
        warp.op = WarpOp(function);
    }
    warp.waiting |= lane.bit;
    const bool is_last = !(mask & ~(warp.gone | warp.waiting));
    warp.queue.push(thread);
    if (__builtin_expect(is_last, false) || is_observed()) return park_in_warp_slowly(warp, thread);
    return park_unobserved(thread);
}

// Apart, so that the usual path makes no call but its last.
__attribute__((noinline)) uint64_t Worker::park_in_warp_slowly(Warp &warp, Fiber *self)
{
    if (announce_ & to_observer) kernel_observer->warp_function_called(*this, calls_[self->rank]);
    if (!(self->warp_mask & ~(warp.gone | warp.waiting))) complete_warp_call(warp, *self);
    return park_slowly(self);
}

inline uint64_t Worker::wait_for_convergence(Site site)
{
    Fiber *thread = self();
    thread->site = site;
    thread->state = FiberState::at_activemask;
    thread->warp_mask = 0;
    const auto [warp, bit] = lanes_[thread->rank];
    warp->queue.push(thread);
    warp->waiting |= bit;
    warp->is_mixed = true;
    if (~(warp->gone | warp->waiting)) return park(thread);
    release_converged(*warp);
    return park_slowly(thread);
}

// Lanes meet if they call the same function with the same mask, at whatever site. Lanes that have
// ended are not waited for.
bool Worker::complete_warp_call(Warp &warp, const Fiber &caller)
{
    uint64_t lanes = warp.is_mixed ? 0 : warp.waiting;
    for (const Fiber *lane = warp.is_mixed ? warp.queue.first() : nullptr; lane; lane = lane->next)
        if (lane->state == FiberState::at_warp_function && lane->warp_mask == caller.warp_mask &&
            calls_[lane->rank].op == calls_[caller.rank].op)
            lanes |= lane_bit(lane->rank);
    if (caller.warp_mask & ~(warp.gone | lanes)) return false;

    give_warp_results(caller, lanes);
    // A lap ends with the lane that came last, which every other must be waiting for.
    if (&caller == running && !warp.is_mixed && !announce_ && warp.queue.first() != running &&
        (warp.mask & lane_bit(caller.rank)))
        lap_ = {warp.queue.first(), Lap::no_site, running, warp.mask, lanes, warp.op};
    release_lanes(warp, lanes);
    return true;
}

void Worker::give_warp_results(const Fiber &caller, uint64_t lanes)
{
    const uint32_t first = caller.rank - caller.rank % lanes_per_warp;
    compute_warp_results(lanes, &calls_[first], &results_[first]);
    if (announce_ & to_observer) kernel_observer->lanes_meet(*this, first, lanes, &calls_[first]);
    mark_ready(&registry_[first], lanes);
}

// Of lanes at several sites, those at the earliest line of the innermost function go first. They
// are likely to be inside a branch or a loop, at whose end the others wait, as they would on a GPU.
bool Worker::release_converged(Warp &warp)
{
    auto order = [](Site site) { return std::tuple(height(site), site.line, site.ordinal); };
    const Fiber *earliest = nullptr;
    for (const Fiber *lane = warp.queue.first(); lane; lane = lane->next)
        if (lane->state == FiberState::at_activemask &&
            (!earliest || order(lane->site) < order(earliest->site)))
            earliest = lane;
    if (!earliest) return false;

    uint64_t lanes = 0;
    for (const Fiber *lane = warp.queue.first(); lane; lane = lane->next)
        if (lane->state == FiberState::at_activemask && lane->site.line == earliest->site.line &&
            lane->site.file == earliest->site.file && lane->site.ordinal == earliest->site.ordinal)
            lanes |= lane_bit(lane->rank);
    for (const Fiber *lane = warp.queue.first(); lane; lane = lane->next)
        results_[lane->rank] = lanes;
    mark_ready(&registry_[earliest->rank - earliest->rank % lanes_per_warp], lanes);
    release_lanes(warp, lanes);
    return true;
}

// When no thread can run: releases some lanes that need not wait any longer, if there are any.
bool Worker::settle_warps()
{
    for (uint32_t first = 0; first < size_; first += lanes_per_warp) {
        Warp &warp = warps_[first / lanes_per_warp];
        for (const Fiber *lane = warp.queue.first(); lane; lane = lane->next)
            if (lane->state == FiberState::at_warp_function &&
                !(lane->warp_mask & ~(warp.gone | warp.waiting)) && complete_warp_call(warp, *lane))
                return true;
        if ((!warp.spinning || seat_->lanes_may_diverge()) && release_converged(warp)) return true;
    }
    return false;
}

void Worker::release_lanes(Warp &warp, uint64_t lanes)
{
    Queue released, kept;
    if (lanes == warp.waiting) released.take_in_front(warp.queue); // the usual case
    while (!warp.queue.empty()) {
        Fiber *lane = warp.queue.pop();
        (lanes & lane_bit(lane->rank) ? released : kept).push(lane);
    }
    loops_.lanes_released = true;
    warp.waiting &= ~lanes;
    if (!warp.waiting) warp.is_mixed = false;
    warp.queue.take_in_front(kept);
    ready_.take_in_front(released);
}

uint64_t warp_call(uint32_t function, uint64_t mask, uint64_t value, Site site)
{
    if (Worker *worker = busy_worker) return worker->wait_for_warp(function, mask, value, site);
    return warp_call_directly(function, value, site);
}

void converge(Site site)
{
    if (Worker *worker = busy_worker) worker->wait_for_convergence(site);
}

uint64_t active_lanes(Site site)
{
    if (Worker *worker = busy_worker) return worker->wait_for_convergence(site);
    call_directly(site);
    return 1;
}

} // namespace cuda4cpu
