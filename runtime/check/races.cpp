#include "check/races.h"
#include "check/children.h"
#include "check/inspector.h"
#include <chrono>
#include <cstring>
#include <thread>

namespace cuda4cpu::check {
namespace {

constexpr Defect race = Defect::race, same_value = Defect::race_same_value;

// Who has taken part in a race between stores. The cell keeps only the last of them, but each may
// read what it has stored itself, as may its block after a barrier.
class RacingStores {
public:
    static constexpr uint32_t any_rank = max_ranks;

    void add(uintptr_t address, uint64_t position, Stamp stamp)
    {
        std::lock_guard lock(mutex_);
        for (uint32_t rank : {rank_of(stamp), any_rank})
            slot(address, position, rank) = {address, position, stamp};
    }

    // 0 if there is none.
    Stamp find(uintptr_t address, uint64_t position, uint32_t rank)
    {
        std::lock_guard lock(mutex_);
        const Entry &entry = slot(address, position, rank);
        return entry.address == address && entry.position == position ? entry.stamp : 0;
    }

private:
    struct Entry {
        uintptr_t address;
        uint64_t position;
        Stamp stamp;
    };

    Entry &slot(uintptr_t address, uint64_t position, uint32_t rank)
    {
        return entries_[(address + position * 0x10001 * any_rank + rank * 0x1003ul) *
                            0x9e3779b97f4a7c15 >>
                        50];
    }

    std::mutex mutex_;
    Entry entries_[1 << 14];
} racing_stores;

// The other thread goes on to its next store or its end. If that takes long, it has stored by then.
void await_store(Stamp stamp, uintptr_t address)
{
    if (!Inspector::is_in_flight(stamp, address)) return;
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(250);
    inspector->in_flight.awaited = stamp;
    while (Inspector::is_in_flight(stamp, address) && std::chrono::steady_clock::now() < end)
        std::this_thread::yield();
    inspector->in_flight.awaited = 0;
}

bool is_store(Access access) { return writes(access) && !is_atomic(access); }

// Whether the two would make a finding at some distance.
bool may_conflict(Access first, Access second)
{
    if (!writes(first) && !writes(second)) return false;
    if (is_plain(first) || is_plain(second)) return true;
    if (is_atomic(first) != is_atomic(second)) return false;
    return is_volatile(first) || has_block_scope(first) || has_block_scope(second);
}

} // namespace

Place place_of(Stamp stamp, const Track &track)
{
    const Work &work = *track.work;
    if (!work.kernel) return {name_of(access_of(stamp)), work.stack, &work};
    return {name_of(access_of(stamp)), Stack(spot_of(site_of(stamp))), &work,
            track.position_at(tick_of(stamp)), rank_of(stamp)};
}

void note_guess(uint32_t site)
{
    if (mark_as_guess(site)) Record("guess").stack("stack", Stack(spot_of(site))).write();
}

// For accesses that may conflict and are not ordered. Defect::none if all is well.
Defect Races::name_conflict(Access earlier, Distance distance) const
{
    const Access now = attempt_->how;
    if (is_atomic(earlier) && is_atomic(now))
        return distance >= Distance::launch ? Defect::race_atomic_scope : Defect::none;
    const bool both_store = writes(earlier) && writes(now);
    if (is_volatile(earlier) && is_volatile(now)) {
        if (both_store) return Defect::race_volatile_stores;
        // Lanes that poll a flag do not count on lockstep.
        const bool is_flag = inspector_.order.has_release(attempt_->address) ||
                             (writes(now) && inspector_.order.has_fenced(inspector_.rank()));
        return distance == Distance::warp && !is_flag ? Defect::race_warp_synchronous
                                                      : Defect::none;
    }
    if (distance == Distance::warp && (is_volatile(earlier) || is_volatile(now)))
        return Defect::race_warp_synchronous;
    return race;
}

// Notes a conflict that nothing orders. True for one that something does.
bool Races::is_ordered_conflict(Stamp earlier, Conflict &conflict, Range bytes)
{
    const Access before = access_of(earlier), now = attempt_->how;
    if (earlier < oldest_ || site_of(earlier) == split_site || !may_conflict(before, now))
        return false;
    if ((before == Access::read && is_atomic(now) && is_guess(site_of(earlier))) ||
        (now == Access::read && is_atomic(before) && is_guess(site_of(attempt_->stamp))))
        return false;
    const Distance distance =
        inspector_.order.distance(inspector_.rank(), earlier, attempt_->address);
    if (distance == Distance::ordered) return true;
    Defect what = name_conflict(before, distance);
    if (what == Defect::none) return false;
    if (!conflict.exists() || (what == race && conflict.what != race))
        conflict = {what, earlier, distance, bytes, false, inspector_.order.track_of(earlier)};
    else if (conflict.bytes.high == bytes.low)
        conflict.bytes.high = bytes.high;
    return false;
}

// Of concurrent reads or atomics, a cell keeps two that are as far apart as any. Where barriers
// alone give the order, whatever races with one of the rest also races with one of those two.
void Races::check_cell(Cell cell, Range bytes)
{
    const Stamp mine = attempt_->stamp;
    const Access how = attempt_->how;
    if (is_store(how)) {
        const Stamp last = cell.exchange_write(mine);
        is_ordered_conflict(last, conflicts_[0], bytes);
        for (unsigned slot : {1, 2}) {
            const Stamp other = cell.get(slot);
            if (is_ordered_conflict(other, conflicts_[1], bytes) &&
                access_of(other) != Access::read)
                cell.set(slot, 0);
        }
        conflicts_[1].was_uninitialized |= conflicts_[1].exists() && last < oldest_;
        return;
    }

    Stamp others[2] = {cell.get(1), cell.get(2)};
    Stamp last = cell.get(0);
    if (writes(how) && last < oldest_) __sync_bool_compare_and_swap(cell.at(0), last, oldest_);
    unsigned costs[2];
    for (unsigned i : {0, 1}) {
        const Stamp other = others[i];
        if (is_ordered_conflict(other, conflicts_[1], bytes) &&
            is_plain(access_of(other)) != is_plain(how)) {
            // Reads give way to atomics or the reverse. The latest of those that go takes the
            // place of the last write, as another block may still race with it.
            last = cell.get(0);
            if (tick_of(other) + (access_of(last) != Access::write) > tick_of(last))
                __sync_bool_compare_and_swap(cell.at(0), last, other);
            cell.set(i + 1, others[i] = 0);
        }
        if (others[i] < oldest_) {
            costs[i] = 1;
            continue;
        }
        const auto distance = unsigned(inspector_.order.rough_distance(inspector_.rank(), other));
        // Polling must not push out what a later access could race with.
        const bool is_weaker = !writes(how) && !is_plain(how) && access_of(other) != how;
        costs[i] = 2 * distance + (is_weaker ? 16 : 0);
    }
    cell.set(costs[1] < costs[0] ? 2 : 1, mine);
    // Looked at last, so that this and a write on another worker cannot both miss each other.
    is_ordered_conflict(cell.get(0), conflicts_[0], bytes);
}

void Races::check(const Attempt &attempt, Region &region)
{
    attempt_ = &attempt;
    oldest_ = region.is_shared() ? inspector_.block : long_ago;
    conflicts_[0].what = conflicts_[1].what = Defect::none;
    if (is_store(attempt.how)) inspector_.in_flight.set(attempt.stamp, attempt.address);
    region.shadow.for_each(attempt.address, attempt.size, oldest_,
                           [&](Cell cell, uintptr_t address, size_t size) {
                               check_cell(cell, {address, address + size});
                           });
    if (conflicts_[0].exists() || conflicts_[1].exists()) judge(region);
}

void Races::judge(const Region &region)
{
    const Attempt &attempt = *attempt_;
    const uint64_t position = inspector_.worker().position;
    Conflict &with_write = conflicts_[0];
    const bool follows_store = with_write.what == race && is_store(access_of(with_write.earlier)) &&
                               with_write.track->work->kernel;
    if (follows_store) await_store(with_write.earlier, with_write.bytes.low);

    auto has_stored = [&](uintptr_t address) {
        for (uint32_t rank : {inspector_.rank(), RacingStores::any_rank})
            if (const Stamp stamp = racing_stores.find(address, position, rank);
                stamp >= inspector_.block &&
                inspector_.order.rough_distance(inspector_.rank(), stamp) == Distance::ordered)
                return true;
        return false;
    };
    if (is_store(attempt.how)) {
        if (follows_store) {
            const uintptr_t address = with_write.bytes.low;
            const Stamp earlier = with_write.earlier;
            racing_stores.add(address, with_write.track->position_at(tick_of(earlier)), earlier);
            racing_stores.add(address, position, attempt.stamp);
        }
        if (follows_store || (!with_write.exists() && has_stored(conflicts_[1].bytes.low)))
            return hold_store(region);
    } else if (!writes(attempt.how) && follows_store && has_stored(with_write.bytes.low)) {
        with_write.what = same_value;
    }
    const Place place = inspector_.here(name_of(attempt.how), attempt.spot.pc);
    for (const Conflict &conflict : conflicts_)
        if (conflict.exists()) report(conflict, attempt, place, region);
}

void Races::hold_store(const Region &region)
{
    pending_.region = &region;
    pending_.attempt = *attempt_;
    pending_.place = inspector_.here(name_of(attempt_->how), attempt_->spot.pc);
    std::copy_n(conflicts_, 2, pending_.conflicts);
    const Range bytes = conflicts_[conflicts_[0].exists() ? 0 : 1].bytes;
    pending_.compared = {bytes.low, bytes.low + std::min(bytes.size(), sizeof pending_.before)};
    std::memcpy(pending_.before, reinterpret_cast<void *>(bytes.low), pending_.compared.size());
    // A debugger has to stop now, whatever the verdict.
    for (const Conflict &conflict : conflicts_)
        for (Defect what : {conflict.what, same_value})
            if (conflict.exists())
                offer_stop(inspector_.cause(what, attempt_->spot,
                                            spot_of(site_of(conflict.earlier)), &region),
                           place_of(conflict.earlier, *conflict.track));
}

void Races::judge_pending_store()
{
    const Region &region = *std::exchange(pending_.region, nullptr);
    const bool is_same =
        std::memcmp(pending_.before, reinterpret_cast<void *>(pending_.compared.low),
                    pending_.compared.size()) == 0;
    for (Conflict &conflict : pending_.conflicts) {
        if (conflict.what == race && is_same && !is_atomic(access_of(conflict.earlier)))
            conflict.what = same_value;
        if (conflict.exists()) report(conflict, pending_.attempt, pending_.place, region);
    }
}

void Races::report(const Conflict &conflict, const Attempt &attempt, const Place &place,
                   const Region &region)
{
    constexpr const char *distances[] = {"", "warp", "block", "launch", "operation"};
    const Place other = place_of(conflict.earlier, *conflict.track);
    if (Finding finding{inspector_.cause(conflict.what, attempt.spot, other.stack.spot(), &region),
                        place.position}) {
        finding.places({place, other}).memory(region, conflict.bytes.low);
        finding->number("size", attempt.size).number("uninitialized", conflict.was_uninitialized);
        const bool is_family = conflict.distance == Distance::operation &&
                               are_related(inspector_.order.work(), *conflict.track->work);
        finding->text("distance", is_family ? "family" : distances[unsigned(conflict.distance)]);
    }
}

void Races::note_guesses(const Attempt &attempt, Region &region)
{
    const Stamp oldest = region.is_shared() ? inspector_.block : long_ago;
    region.shadow.for_each(attempt.address, std::min(attempt.size, word_size), oldest,
                           [&](Cell cell, auto...) {
                               for (const Stamp stamp : {cell.get(1), cell.get(2)})
                                   if (access_of(stamp) == Access::read &&
                                       stamp >> rank_shift == attempt.stamp >> rank_shift)
                                       note_guess(site_of(stamp));
                           });
}

} // namespace cuda4cpu::check
