// The rule for races: which pairs of accesses conflict, and which stamps a cell keeps.
#pragma once
#include "check/block_order.h"
#include "check/findings.h"

namespace cuda4cpu::check {

class Inspector;

// An access that the running thread is about to make.
struct Attempt {
    Spot spot;
    uintptr_t address;
    size_t size;
    Access how;
    Stamp stamp;
};

// A check comes before its access. So a worker says which store it may not have made yet, and
// another that wants to compare values waits for it.
class StoreInFlight {
public:
    void set(Stamp stamp, uintptr_t address)
    {
        address_.store(address, std::memory_order_release);
        stamp_.store(stamp, std::memory_order_release);
    }
    void clear() { stamp_.store(0, std::memory_order_release); }
    bool is(Stamp stamp, uintptr_t address) const
    {
        return stamp_.load(std::memory_order_acquire) == stamp &&
               address - address_.load(std::memory_order_acquire) < compared_bytes;
    }

    bool has(Stamp stamp) const { return stamp_.load(std::memory_order_acquire) == stamp; }

    static constexpr size_t compared_bytes = 64;

    // The store that this worker waits for in its turn, or 0.
    std::atomic<Stamp> awaited;

private:
    std::atomic<Stamp> stamp_;
    std::atomic<uintptr_t> address_;
};

class Races {
public:
    explicit Races(Inspector &inspector) : inspector_(inspector) {}

    // Checks an access against its cells, and stamps them.
    void check(const Attempt &attempt, Region &region);

    // Before an atomicCAS, atomicMin or atomicMax: the same thread's plain read was only a guess.
    void note_guesses(const Attempt &attempt, Region &region);

    // Stores of one same value are only a warning, and the value shows once the store is made.
    bool has_pending_store() const { return pending_.region; }
    void judge_pending_store();

private:
    struct Conflict {
        Defect what = Defect::none;
        Stamp earlier = 0;
        Distance distance = Distance::ordered;
        Range bytes;
        bool was_uninitialized = false;
        std::shared_ptr<const Track> track;

        bool exists() const { return what != Defect::none; }
    };

    struct PendingStore {
        const Region *region = nullptr;
        Attempt attempt;
        Place place;
        Conflict conflicts[2];
        Range compared;
        char before[StoreInFlight::compared_bytes];
    };

    void check_cell(Cell cell, Range bytes);
    bool is_ordered_conflict(Stamp earlier, Conflict &conflict, Range bytes);
    Defect name_conflict(Access earlier, Distance distance) const;
    void judge(const Region &region);
    void hold_store(const Region &region);
    void report(const Conflict &conflict, const Attempt &attempt, const Place &place,
                const Region &region);

    Inspector &inspector_;
    // Of the access that is being checked: with the last write, and with any other.
    const Attempt *attempt_ = nullptr;
    Stamp oldest_ = 0;
    Conflict conflicts_[2];
    PendingStore pending_;
};

// The party that left a stamp.
Place place_of(Stamp stamp, const Track &track);

// Takes back the races of this site's reads with atomics.
void note_guess(uint32_t site);

} // namespace cuda4cpu::check
