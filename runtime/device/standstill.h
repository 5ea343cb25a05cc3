// Decides that kernels which spin can never go on. Everything here is called under the lock.
//
// That is sure only if every operation that runs is a stuck grid, and every thread of the process
// is the runtime's or waits for the device. As a store takes a moment to be noticed, this must hold
// for a second, and each grid must be found stuck again after it.
#pragma once
#include <chrono>
#include <cstdint>

namespace cuda4cpu::api {

class Standstill {
public:
    // What a grid keeps between two questions.
    using Witness = uint64_t;

    void count_operations(int change);
    void count_waiting_hosts(int change);
    bool is_sure(bool stuck, Witness &witness);

private:
    bool host_can_act() const;
    void disturb();

    int operations_ = 0, waiting_hosts_ = 0;
    int witnesses_ = 0, sightings_ = 0;
    Witness disturbances_ = 1;
    std::chrono::steady_clock::time_point since_;
};

} // namespace cuda4cpu::api
