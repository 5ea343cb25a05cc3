// cuda::atomic and cuda::atomic_ref. Every operation is the host's strongest. Its order and its
// scope matter to the checker.
#pragma once
#include <cuda4cpu/cxx/base.h>
#include <cuda4cpu/phases.h>

namespace cuda {

namespace std {
enum memory_order {
    memory_order_relaxed,
    memory_order_consume,
    memory_order_acquire,
    memory_order_release,
    memory_order_acq_rel,
    memory_order_seq_cst
};
} // namespace std

using std::memory_order;
using std::memory_order_acq_rel;
using std::memory_order_acquire;
using std::memory_order_consume;
using std::memory_order_relaxed;
using std::memory_order_release;
using std::memory_order_seq_cst;

} // namespace cuda

namespace cuda4cpu::cxx {

using Order = cuda::memory_order;
constexpr Order strongest = cuda::memory_order_seq_cst;

constexpr Scope scope_for(cuda::thread_scope scope)
{
    if (scope == cuda::thread_scope_system) return Scope::system;
    return scope == cuda::thread_scope_device ? Scope::device : Scope::block;
}

// The members of both classes. `Holder` has the address.
template <class Holder, class T, cuda::thread_scope scope> class Atomics {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= 16 &&
                      (sizeof(T) & (sizeof(T) - 1)) == 0,
                  "an atomic's type must be trivially copyable, and of 1, 2, 4, 8 or 16 bytes");
    using Step = std::conditional_t<std::is_pointer_v<T>, ptrdiff_t, T>;

    template <Atomic operation, class Value>
    CUDA4CPU_INLINE Value apply([[maybe_unused]] Order order, Value operand,
                                Bits<T> expected = 0) const volatile
    {
#ifdef __CUDA4CPU_CHECK__
        if (operation != Atomic::load && order >= cuda::memory_order_release)
            fence(scope_for(scope));
#endif
        auto *address = const_cast<Holder *>(static_cast<const volatile Holder *>(this))->address();
        return atomic<operation>(scope_for(scope), (Value *)address, operand, expected);
    }

    template <Atomic operation> CUDA4CPU_INLINE T step(Step by, Order order) const volatile
    {
        if constexpr (std::is_pointer_v<T>)
            return T(apply<operation>(order, uintptr_t(by) * sizeof *T()));
        else
            return apply<operation>(order, by);
    }

public:
    using value_type = T;
    using difference_type = Step;
    static constexpr bool is_always_lock_free = sizeof(T) <= 8;
    bool is_lock_free() const volatile { return is_always_lock_free; }

    CUDA4CPU_INLINE T load(Order order = strongest) const volatile
    {
        return bit_cast<T>(apply<Atomic::load>(order, Bits<T>()));
    }
    CUDA4CPU_INLINE operator T() const volatile { return load(); }

    CUDA4CPU_INLINE void store(T value, Order order = strongest) const volatile
    {
        apply<Atomic::store>(order, bits_of(value));
    }
    CUDA4CPU_INLINE T operator=(T value) const volatile { return store(value), value; }

    CUDA4CPU_INLINE T exchange(T value, Order order = strongest) const volatile
    {
        return bit_cast<T>(apply<Atomic::exch>(order, bits_of(value)));
    }

    CUDA4CPU_INLINE bool compare_exchange_strong(T &expected, T value, Order order = strongest,
                                                 Order = strongest) const volatile
    {
        const Bits<T> hoped = bits_of(expected);
        const Bits<T> found = apply<Atomic::cas>(order, bits_of(value), hoped);
        if (found != hoped) expected = bit_cast<T>(found);
        return found == hoped;
    }
    CUDA4CPU_INLINE bool compare_exchange_weak(T &expected, T value, Order order = strongest,
                                               Order = strongest) const volatile
    {
        return compare_exchange_strong(expected, value, order);
    }

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, types and operators.
#define CUDA4CPU_FETCH(name, Operand, ...)                                                         \
    CUDA4CPU_INLINE T fetch_##name(Operand value, Order order = strongest) const volatile          \
    {                                                                                              \
        return __VA_ARGS__;                                                                        \
    }
#define CUDA4CPU_ASSIGNMENT(name, Operand, sign, ...)                                              \
    CUDA4CPU_FETCH(name, Operand, __VA_ARGS__)                                                     \
    CUDA4CPU_INLINE T operator sign##=(Operand value) const volatile                               \
    {                                                                                              \
        return T(fetch_##name(value) sign value);                                                  \
    }
    // NOLINTEND(bugprone-macro-parentheses)
    CUDA4CPU_ASSIGNMENT(add, Step, +, step<Atomic::add>(value, order))
    CUDA4CPU_ASSIGNMENT(sub, Step, -, step<Atomic::sub>(value, order))
    CUDA4CPU_ASSIGNMENT(and, T, &, apply<Atomic::bit_and>(order, value))
    CUDA4CPU_ASSIGNMENT(or, T, |, apply<Atomic::bit_or>(order, value))
    CUDA4CPU_ASSIGNMENT(xor, T, ^, apply<Atomic::bit_xor>(order, value))
    CUDA4CPU_FETCH(min, T, apply<Atomic::min>(order, value))
    CUDA4CPU_FETCH(max, T, apply<Atomic::max>(order, value))
#undef CUDA4CPU_ASSIGNMENT
#undef CUDA4CPU_FETCH

    CUDA4CPU_INLINE T operator++() const volatile { return *this += 1; }
    CUDA4CPU_INLINE T operator--() const volatile { return *this -= 1; }
    CUDA4CPU_INLINE T operator++(int) const volatile { return fetch_add(1); }
    CUDA4CPU_INLINE T operator--(int) const volatile { return fetch_sub(1); }

    CUDA4CPU_INLINE void wait(T old, Order order = strongest, Site site = CUDA4CPU_HERE) const
        volatile
    {
        while (bits_of(load(order)) == bits_of(old)) spin(site);
    }
    // Waiting threads poll.
    void notify_one() const volatile {}
    void notify_all() const volatile {}
};

} // namespace cuda4cpu::cxx

namespace cuda {

template <class T, thread_scope scope = thread_scope_system>
class atomic : public cuda4cpu::cxx::Atomics<atomic<T, scope>, T, scope> {
    using Base = cuda4cpu::cxx::Atomics<atomic, T, scope>;
    friend Base;
    CUDA4CPU_INLINE T *address() { return &value_; }

    alignas(sizeof(T)) T value_;

public:
    atomic() = default;
    constexpr atomic(T value) noexcept : value_(value) {}
    atomic(const atomic &) = delete;
    atomic &operator=(const atomic &) const volatile = delete;
    using Base::operator=;
};

template <class T, thread_scope scope = thread_scope_system>
class atomic_ref : public cuda4cpu::cxx::Atomics<atomic_ref<T, scope>, std::remove_cv_t<T>, scope> {
    using Base = cuda4cpu::cxx::Atomics<atomic_ref, std::remove_cv_t<T>, scope>;
    friend Base;
    CUDA4CPU_INLINE T *address() { return target_; }

    T *target_;

public:
    static constexpr size_t required_alignment = sizeof(T);

    CUDA4CPU_INLINE explicit atomic_ref(T &target) : target_(__builtin_addressof(target)) {}
    atomic_ref(const atomic_ref &) = default;
    atomic_ref &operator=(const atomic_ref &) const volatile = delete;
    using Base::operator=;
};

CUDA4CPU_INLINE void atomic_thread_fence(memory_order order,
                                         thread_scope scope = thread_scope_system)
{
#ifdef __CUDA4CPU_CHECK__
    // To the checker every fence releases, and loads acquire as it is.
    if (order < memory_order_release) return;
#endif
    if (order != memory_order_relaxed) cuda4cpu::fence(cuda4cpu::cxx::scope_for(scope));
}

CUDA4CPU_INLINE void atomic_signal_fence(memory_order) { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

namespace std {

template <class T> using atomic = cuda::atomic<T>;
template <class T> using atomic_ref = cuda::atomic_ref<T>;
using atomic_bool = atomic<bool>;
using atomic_int = atomic<int>;
using atomic_uint = atomic<unsigned>;
using atomic_llong = atomic<long long>;
using atomic_ullong = atomic<unsigned long long>;
using atomic_size_t = atomic<size_t>;
using cuda::atomic_signal_fence;
using cuda::atomic_thread_fence;

class atomic_flag {
public:
    atomic_flag() = default;
    constexpr atomic_flag(bool set) noexcept : set_(set) {}

    CUDA4CPU_INLINE bool test(memory_order order = memory_order_seq_cst) const
    {
        return set_.load(order);
    }
    CUDA4CPU_INLINE bool test_and_set(memory_order order = memory_order_seq_cst)
    {
        return set_.exchange(true, order);
    }
    CUDA4CPU_INLINE void clear(memory_order order = memory_order_seq_cst)
    {
        set_.store(false, order);
    }
    template <class Bool>
    CUDA4CPU_INLINE void wait(Bool old, memory_order order = memory_order_seq_cst,
                              cuda4cpu::Site site = CUDA4CPU_HERE) const
    {
        while (test(order) == bool(old)) cuda4cpu::spin(site);
    }
    void notify_one() {}
    void notify_all() {}

private:
    atomic<bool> set_;
};

} // namespace std
} // namespace cuda
