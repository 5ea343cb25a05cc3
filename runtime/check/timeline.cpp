#include "check/timeline.h"
#include <algorithm>
#include <deque>

namespace cuda4cpu::check {

std::atomic<Tick> host_horizon{never};

namespace {

struct Stream {
    api::StreamOrder order;
    StreamClock clock; // with its own last operation
    std::deque<std::shared_ptr<Work>, Mallocator<std::shared_ptr<Work>>> pending;
};

struct Offer {
    std::shared_ptr<Work> work;
    bool to_host;
};

struct Timeline {
    std::mutex mutex;
    uint64_t last_serial = 0;
    Tick next_tick = 1;
    Map<uint64_t, Stream> streams; // those with work that the host has not waited for
    Map<const void *, StreamClock> events;
    Map<Tick, TickSpan> spans;
    Map<uintptr_t, Map<uint64_t, Offer>> flags; // the latest offer of each stream
    std::atomic<size_t> pending_count{0};
    std::atomic<bool> has_flags{false}, has_families{false};
};

Timeline &timeline() { return the<Timeline>(); }

// The first of a stream's pending operations that is later than `serial`.
auto first_after(const Stream &stream, uint64_t serial)
{
    return std::partition_point(stream.pending.begin(), stream.pending.end(),
                                [&](const auto &work) { return work->serial <= serial; });
}

uint64_t latest_in(const StreamClock &clock, uint64_t stream)
{
    const auto known = clock.find(stream);
    return known == clock.end() ? 0 : known->second;
}

bool is_pending(const Work &work)
{
    const auto stream = timeline().streams.find(work.stream);
    return stream != timeline().streams.end() &&
           stream->second.pending.front()->serial <= work.serial;
}

void join(StreamClock &clock, const StreamClock &other)
{
    for (const auto &[stream, serial] : other)
        if (timeline().streams.count(stream)) clock[stream] = std::max(clock[stream], serial);
}

StreamClock clock_after(const Work &work)
{
    StreamClock clock = work.after;
    clock[work.stream] = work.serial;
    return clock;
}

StreamClock followed_by(const api::StreamOrder *order)
{
    StreamClock clock;
    for (const auto &[id, stream] : timeline().streams)
        if (!order || order->follows(stream.order)) join(clock, stream.clock);
    return clock;
}

Tick horizon_of(const StreamClock &clock, Tick latest)
{
    for (const auto &[id, stream] : timeline().streams)
        if (auto work = first_after(stream, latest_in(clock, id)); work != stream.pending.end())
            latest = std::min(latest, (*work)->first_tick);
    return latest;
}

void host_learns(const StreamClock &clock)
{
    Timeline &all = timeline();
    for (const auto &[id, serial] : clock) {
        const auto stream = all.streams.find(id);
        if (stream == all.streams.end()) continue;
        auto &pending = stream->second.pending;
        for (; !pending.empty() && pending.front()->serial <= serial; --all.pending_count)
            pending.pop_front();
        if (pending.empty()) all.streams.erase(stream);
    }
    const Tick horizon = host_horizon = horizon_of({}, never);
    // A launch that is still running needs its own spans.
    while (!all.spans.empty() && all.spans.begin()->first < horizon &&
           !all.spans.begin()->second.track->work->running)
        all.spans.erase(all.spans.begin());
    if (all.streams.empty()) {
        all.flags.clear();
        all.has_flags = false;
    }
}

} // namespace

void Track::add_block(Tick first_tick, uint64_t position)
{
    std::lock_guard lock(mutex_);
    if (!runs_.empty() && position == runs_.back().first_position + runs_.back().count) {
        Run &run = runs_.back();
        if (run.count == 1) run.step = first_tick - run.first_tick;
        if (first_tick == run.first_tick + run.count * run.step) return void(++run.count);
    }
    runs_.push_back({first_tick, 1, position, 1});
}

uint64_t Track::position_at(Tick tick) const
{
    std::lock_guard lock(mutex_);
    const auto after = std::partition_point(runs_.begin(), runs_.end(),
                                            [&](const Run &run) { return run.first_tick <= tick; });
    if (after == runs_.begin()) return 0;
    const Run &run = after[-1];
    return run.first_position + std::min((tick - run.first_tick) / run.step, run.count - 1);
}

void begin_work(const std::shared_ptr<Work> &work, api::StreamOrder order, const void *event,
                const Work *outer)
{
    Timeline &all = timeline();
    std::lock_guard lock(all.mutex);
    work->stream = order.id;
    work->serial = ++all.last_serial;
    work->first_tick = all.next_tick;
    work->after = followed_by(&order);
    if (const auto recorded = all.events.find(event); recorded != all.events.end())
        join(work->after, recorded->second);
    if (outer) join(work->after, outer->after);
    const Tick first_unordered = horizon_of(work->after, never);
    work->horizon = std::min(first_unordered, work->first_tick);
    work->comes_after_all = first_unordered == never;
    Stream &stream = all.streams[order.id];
    stream.order = order;
    stream.clock = clock_after(*work);
    stream.pending.push_back(work);
    ++all.pending_count;
    host_horizon = std::min(host_horizon.load(), work->first_tick);
}

void end_inner_work(const Work &outer, api::StreamOrder inner)
{
    Timeline &all = timeline();
    std::lock_guard lock(all.mutex);
    const StreamClock inside = followed_by(&inner);
    auto extend = [&](StreamClock &clock) {
        if (latest_in(clock, outer.stream) >= outer.serial) join(clock, inside);
    };
    for (auto &[id, stream] : all.streams) {
        extend(stream.clock);
        for (auto work = first_after(stream, outer.serial); work != stream.pending.end(); ++work)
            extend((*work)->after);
    }
    for (auto &[event, clock] : all.events) extend(clock);
}

void join_family(Work &child, const Work &parent)
{
    std::lock_guard lock(timeline().mutex);
    timeline().has_families = true;
    child.stream = parent.stream;
    child.serial = parent.serial;
    child.first_tick = parent.first_tick;
    child.horizon = parent.horizon;
    child.after = parent.after;
}

// This only spares its accesses the slow path.
void follow_family(Work &tail, const Work &root)
{
    std::lock_guard lock(timeline().mutex);
    if (root.comes_after_all && root.serial == timeline().last_serial)
        tail.horizon = tail.first_tick = timeline().next_tick;
}

void end_work(Work &work)
{
    std::lock_guard lock(timeline().mutex);
    work.running = false;
    if (is_pending(work)) join(timeline().streams[work.stream].clock, work.after);
}

void record_event(const Work &work, const void *event)
{
    std::lock_guard lock(timeline().mutex);
    timeline().events[event] = clock_after(work);
}

void host_awaits_event(const void *event)
{
    std::lock_guard lock(timeline().mutex);
    if (auto recorded = timeline().events.find(event); recorded != timeline().events.end())
        host_learns(recorded->second);
}

void forget_event(const void *event)
{
    std::lock_guard lock(timeline().mutex);
    timeline().events.erase(event);
}

void host_awaits(const api::StreamOrder *stream)
{
    std::lock_guard lock(timeline().mutex);
    host_learns(followed_by(stream));
}

void host_awaits(const Work &work)
{
    std::lock_guard lock(timeline().mutex);
    host_learns(clock_after(work));
}

TickSpan take_ticks(const std::shared_ptr<const Track> &track, Tick count)
{
    Timeline &all = timeline();
    std::lock_guard lock(all.mutex);
    const Tick first = all.next_tick;
    all.next_tick += count;
    if (all.next_tick >= never)
        fatal("the checker cannot follow a run of more than 8 billion blocks and barriers");
    return all.spans[first] = {first, all.next_tick, track};
}

TickSpan span_seen_from(const Work *work, Tick tick)
{
    std::lock_guard lock(timeline().mutex);
    const auto &spans = timeline().spans;
    const auto after = spans.upper_bound(tick);
    if (after == spans.begin()) return {0, spans.empty() ? tick + 1 : after->first, nullptr};
    const TickSpan &span = std::prev(after)->second;
    if (!span.has(tick)) return {tick, tick + 1, nullptr};
    const Work &other = *span.track->work;
    const bool is_before =
        &other != work &&
        (!is_pending(other) || (work && latest_in(work->after, other.stream) >= other.serial));
    return is_before ? TickSpan{span.first, span.end, nullptr} : span;
}

void offer_flag(const std::shared_ptr<Work> &work, uintptr_t address, bool to_host)
{
    std::lock_guard lock(timeline().mutex);
    Offer &offer = timeline().flags[address][work->stream];
    // A relative's offer is about to be lost, before the atomic that replaces it has seen it.
    if (offer.work && offer.work != work && offer.work->serial == work->serial)
        join(work->after, clock_after(*offer.work));
    offer = {work, to_host};
    timeline().has_flags = true;
}

void see_flag(Work *work, uintptr_t address)
{
    Timeline &all = timeline();
    if (!all.has_flags || all.pending_count <= (work && !all.has_families ? 1 : 0)) return;
    std::lock_guard lock(all.mutex);
    const auto flag = all.flags.find(address);
    if (flag == all.flags.end()) return;
    StreamClock clock;
    for (const auto &[stream, offer] : flag->second)
        if (offer.work.get() != work && (work || offer.to_host))
            join(clock, clock_after(*offer.work));
    if (work)
        join(work->after, clock);
    else
        host_learns(clock);
}

} // namespace cuda4cpu::check
