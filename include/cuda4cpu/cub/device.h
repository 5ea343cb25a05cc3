// CUB's device-wide reductions, scans and selections. Each is a kernel in the given stream, with
// one thread, or one for each segment.
#pragma once
#include <cuda4cpu/algorithms/launch_each.h>
#include <cuda4cpu/cub/base.h>

// The first and the last parameters of every device-wide function.
#define CUDA4CPU_CUB_CALL(...)                                                                     \
    (void *storage, size_t &size, __VA_ARGS__, cudaStream_t stream = nullptr)

namespace cub {
namespace detail {

// Without storage, a call only says how much it needs.
template <class Body>
cudaError_t run(const char *name, void *storage, size_t &size, size_t needed, ptrdiff_t threads,
                cudaStream_t stream, Body body)
{
    needed += !needed;
    if (!storage) return size = needed, cudaSuccess;
    if (size < needed || threads < 0) return cudaErrorInvalidValue;
    cuda4cpu::launch_each(name, threads, stream, body);
    return cuda4cpu_on_device ? cudaSuccess : cudaPeekAtLastError();
}

template <class Body>
cudaError_t run_alone(const char *name, void *storage, size_t &size, cudaStream_t stream, Body body)
{
    return run(name, storage, size, 0, 1, stream, [body](size_t) mutable { body(); });
}

template <class Combine, class Initial, class Item>
using Accumulator = std::decay_t<std::invoke_result_t<Combine &, Initial &, Item &>>;

template <class Items, class Combine, class Initial>
auto reduce(Items items, ptrdiff_t begin, ptrdiff_t end, Combine combine, Initial initial)
{
    using T = Accumulator<Combine, Initial, decltype(items(0))>;
    if (begin >= end) return T(initial);
    T total = cuda4cpu::reduce_by_halves<T>(items, begin, end, combine);
    return T(combine(initial, total));
}

template <class Input> auto items_of(Input input)
{
    return [input](ptrdiff_t index) { return Value<Input>(input[index]); };
}

// What comes last in the order of Min or ArgMin, or else in that of Max or ArgMax.
template <class T, class Combine> T worst()
{
    constexpr bool is_min = std::is_same_v<Combine, Min> || std::is_same_v<Combine, ArgMin>;
    using Limits = ::cuda::std::numeric_limits<T>;
    static_assert(Limits::is_specialized, "Min and Max need a type that numeric_limits knows");
    return is_min ? Limits::max() : Limits::lowest();
}

// Its key counts from `begin`.
template <class Pair, class Input, class Combine>
Pair find_extreme(Input input, ptrdiff_t begin, ptrdiff_t end, Combine combine)
{
    using Key = typename Pair::Key;
    if (begin >= end) return {1, worst<Value<Input>, Combine>()};
    auto pairs = [&](ptrdiff_t index) { return Pair(Key(index - begin), input[index]); };
    return cuda4cpu::reduce_by_halves<Pair>(pairs, begin, end, combine);
}

// Calls visit(begin, end, number) for each run of equal keys, and gives their number.
template <class Keys, class Visit> ptrdiff_t for_each_run(Keys keys, ptrdiff_t count, Visit visit)
{
    const auto key = items_of(keys);
    ptrdiff_t runs = 0;
    for (ptrdiff_t begin = 0, end = 1; begin < count; begin = end++) {
        while (end < count && key(end - 1) == key(end)) ++end;
        visit(begin, end, runs++);
    }
    return runs;
}

template <class Input, class Output, class Combine>
void scan_inclusively(Input in, Output out, ptrdiff_t begin, ptrdiff_t end, Combine combine)
{
    if (begin >= end) return;
    const auto item = items_of(in);
    Accumulator<Combine, Value<Input>, Value<Input>> total = item(begin);
    for (out[begin] = total; ++begin < end; out[begin] = total) total = combine(total, item(begin));
}

template <class Input, class Output, class Combine, class Initial>
void scan_exclusively(Input in, Output out, ptrdiff_t begin, ptrdiff_t end, Combine combine,
                      Initial initial)
{
    // The last item is not read: programs scan one more than they have set, to get the total.
    Accumulator<Combine, Initial, Value<Input>> total = initial;
    for (; begin < end; ++begin)
        out[begin] =
            begin + 1 < end ? std::exchange(total, combine(total, items_of(in)(begin))) : total;
}

// The others go to the end of the output in reverse, if they are kept.
template <bool KeepsOthers, class Input, class Output, class Count, class IsChosen>
cudaError_t select(const char *name, void *storage, size_t &size, Input in, Output out,
                   Count chosen, ptrdiff_t count, cudaStream_t stream, IsChosen is_chosen)
{
    return run_alone(name, storage, size, stream, [=]() mutable {
        ptrdiff_t next = 0;
        for (ptrdiff_t i = 0, last = count; i < count; ++i) {
            if (is_chosen(i))
                out[next++] = in[i];
            else if (KeepsOthers)
                out[--last] = in[i];
        }
        *chosen = next;
    });
}

template <bool KeepsOthers> struct Selection {
    static constexpr const char *name = KeepsOthers ? "cub::DevicePartition" : "cub::DeviceSelect";

    template <class Input, class Output, class Count, class Test>
    static cudaError_t If CUDA4CPU_CUB_CALL(Input in, Output out, Count chosen, ptrdiff_t count,
                                            Test test)
    {
        return select<KeepsOthers>(name, storage, size, in, out, chosen, count, stream,
                                   [=](ptrdiff_t i) mutable { return test(items_of(in)(i)); });
    }
    template <class Input, class Flags, class Output, class Count>
    static cudaError_t Flagged CUDA4CPU_CUB_CALL(Input in, Flags flags, Output out, Count chosen,
                                                 ptrdiff_t count)
    {
        return select<KeepsOthers>(name, storage, size, in, out, chosen, count, stream,
                                   items_of(flags));
    }
};

} // namespace detail

struct DeviceSegmentedReduce {
    template <class Input, class Output, class Begins, class Ends, class Combine, class T>
    static cudaError_t Reduce CUDA4CPU_CUB_CALL(Input in, Output out, ptrdiff_t segments,
                                                Begins begins, Ends ends, Combine combine,
                                                T initial)
    {
        return detail::run(
            "cub::DeviceSegmentedReduce", storage, size, 0, segments, stream, [=](size_t i) {
                out[i] = detail::reduce(detail::items_of(in), begins[i], ends[i], combine, initial);
            });
    }
    template <class Input, class Output, class Begins, class Ends>
    static cudaError_t Sum CUDA4CPU_CUB_CALL(Input in, Output out, ptrdiff_t segments,
                                             Begins begins, Ends ends)
    {
        return Reduce(storage, size, in, out, segments, begins, ends, cub::Sum(),
                      detail::ValueOr<Output, detail::Value<Input>>(), stream);
    }

#define CUDA4CPU_EXTREME(name)                                                                     \
    template <class Input, class Output, class Begins, class Ends>                                 \
    static cudaError_t name CUDA4CPU_CUB_CALL(Input in, Output out, ptrdiff_t segments,            \
                                              Begins begins, Ends ends)                            \
    {                                                                                              \
        return Reduce(storage, size, in, out, segments, begins, ends, cub::name(),                 \
                      detail::worst<detail::Value<Input>, cub::name>(), stream);                   \
    }                                                                                              \
    template <class Input, class Output, class Begins, class Ends>                                 \
    static cudaError_t Arg##name CUDA4CPU_CUB_CALL(Input in, Output out, ptrdiff_t segments,       \
                                                   Begins begins, Ends ends)                       \
    {                                                                                              \
        using Pair = detail::ValueOr<Output, KeyValuePair<int, detail::Value<Input>>>;             \
        return detail::run(                                                                        \
            "cub::DeviceSegmentedReduce", storage, size, 0, segments, stream, [=](size_t i) {      \
                out[i] = detail::find_extreme<Pair>(in, begins[i], ends[i], cub::Arg##name());     \
            });                                                                                    \
    }
    CUDA4CPU_EXTREME(Min)
    CUDA4CPU_EXTREME(Max)
#undef CUDA4CPU_EXTREME
};

struct DeviceReduce {
    template <class Input, class Output, class Combine, class Transform, class T>
    static cudaError_t TransformReduce CUDA4CPU_CUB_CALL(Input in, Output out, ptrdiff_t count,
                                                         Combine combine, Transform transform,
                                                         T initial)
    {
        return detail::run_alone("cub::DeviceReduce", storage, size, stream, [=]() mutable {
            auto items = [&](ptrdiff_t i) { return transform(detail::items_of(in)(i)); };
            *out = detail::reduce(items, 0, count, combine, initial);
        });
    }
    template <class Input, class Output, class Combine, class T>
    static cudaError_t Reduce CUDA4CPU_CUB_CALL(Input in, Output out, ptrdiff_t count,
                                                Combine combine, T initial)
    {
        return TransformReduce(storage, size, in, out, count, combine,
                               CastOp<detail::Value<Input>>(), initial, stream);
    }
    template <class Input, class Output>
    static cudaError_t Sum CUDA4CPU_CUB_CALL(Input in, Output out, ptrdiff_t count)
    {
        return Reduce(storage, size, in, out, count, cub::Sum(),
                      detail::ValueOr<Output, detail::Value<Input>>(), stream);
    }

#define CUDA4CPU_EXTREME(name)                                                                     \
    template <class Input, class Output>                                                           \
    static cudaError_t name CUDA4CPU_CUB_CALL(Input in, Output out, ptrdiff_t count)               \
    {                                                                                              \
        return Reduce(storage, size, in, out, count, cub::name(),                                  \
                      detail::worst<detail::Value<Input>, cub::name>(), stream);                   \
    }                                                                                              \
    template <class Input, class Output>                                                           \
    static cudaError_t Arg##name CUDA4CPU_CUB_CALL(Input in, Output out, ptrdiff_t count)          \
    {                                                                                              \
        using Pair = detail::ValueOr<Output, KeyValuePair<int, detail::Value<Input>>>;             \
        return detail::run_alone("cub::DeviceReduce", storage, size, stream, [=] {                 \
            *out = detail::find_extreme<Pair>(in, 0, count, cub::Arg##name());                     \
        });                                                                                        \
    }                                                                                              \
    template <class Input, class Output, class Index, class = detail::Value<Index>>                \
    static cudaError_t Arg##name CUDA4CPU_CUB_CALL(Input in, Output out, Index index,              \
                                                   ptrdiff_t count)                                \
    {                                                                                              \
        using Pair = KeyValuePair<ptrdiff_t, detail::Value<Input>>;                                \
        return detail::run_alone("cub::DeviceReduce", storage, size, stream, [=] {                 \
            const Pair found = detail::find_extreme<Pair>(in, 0, count, cub::Arg##name());         \
            *out = found.value, *index = found.key;                                                \
        });                                                                                        \
    }
    CUDA4CPU_EXTREME(Min)
    CUDA4CPU_EXTREME(Max)
#undef CUDA4CPU_EXTREME

    template <class Keys, class Unique, class Input, class Output, class Count, class Combine>
    static cudaError_t ReduceByKey CUDA4CPU_CUB_CALL(Keys keys, Unique unique, Input in, Output out,
                                                     Count runs, Combine combine, ptrdiff_t count)
    {
        using T = detail::Accumulator<Combine, detail::Value<Input>, detail::Value<Input>>;
        return detail::run_alone("cub::DeviceReduce", storage, size, stream, [=]() mutable {
            *runs = detail::for_each_run(keys, count, [&](auto begin, auto end, auto number) {
                unique[number] = keys[begin];
                out[number] =
                    cuda4cpu::reduce_by_halves<T>(detail::items_of(in), begin, end, combine);
            });
        });
    }
};

struct DeviceScan {
    template <class Input, class Output, class Combine>
    static cudaError_t InclusiveScan CUDA4CPU_CUB_CALL(Input in, Output out, Combine combine,
                                                       ptrdiff_t count)
    {
        return detail::run_alone("cub::DeviceScan", storage, size, stream,
                                 [=] { detail::scan_inclusively(in, out, 0, count, combine); });
    }
    template <class Input, class Output, class Combine, class T>
    static cudaError_t ExclusiveScan CUDA4CPU_CUB_CALL(Input in, Output out, Combine combine,
                                                       T initial, ptrdiff_t count)
    {
        return detail::run_alone("cub::DeviceScan", storage, size, stream, [=] {
            detail::scan_exclusively(in, out, 0, count, combine, initial);
        });
    }
    template <class Input, class Output, class = detail::Value<Output>>
    static cudaError_t InclusiveSum CUDA4CPU_CUB_CALL(Input in, Output out, ptrdiff_t count)
    {
        return InclusiveScan(storage, size, in, out, Sum(), count, stream);
    }
    template <class Input, class Output, class = detail::Value<Output>>
    static cudaError_t ExclusiveSum CUDA4CPU_CUB_CALL(Input in, Output out, ptrdiff_t count)
    {
        return ExclusiveScan(storage, size, in, out, Sum(), detail::Value<Input>(), count, stream);
    }
    template <class Data>
    static cudaError_t InclusiveSum CUDA4CPU_CUB_CALL(Data data, ptrdiff_t count)
    {
        return InclusiveSum(storage, size, data, data, count, stream);
    }
    template <class Data>
    static cudaError_t ExclusiveSum CUDA4CPU_CUB_CALL(Data data, ptrdiff_t count)
    {
        return ExclusiveSum(storage, size, data, data, count, stream);
    }
};

struct DevicePartition : detail::Selection<true> {};

struct DeviceSelect : detail::Selection<false> {
    template <class Input, class Output, class Count>
    static cudaError_t Unique CUDA4CPU_CUB_CALL(Input in, Output out, Count runs, ptrdiff_t count)
    {
        return detail::run_alone(name, storage, size, stream, [=] {
            *runs = detail::for_each_run(
                in, count, [&](auto begin, auto, auto number) { out[number] = in[begin]; });
        });
    }
};

struct DeviceRunLengthEncode {
    template <class Input, class Unique, class Lengths, class Count>
    static cudaError_t Encode CUDA4CPU_CUB_CALL(Input in, Unique unique, Lengths lengths,
                                                Count runs, ptrdiff_t count)
    {
        return detail::run_alone("cub::DeviceRunLengthEncode", storage, size, stream, [=] {
            *runs = detail::for_each_run(in, count, [&](auto begin, auto end, auto number) {
                unique[number] = in[begin];
                lengths[number] = end - begin;
            });
        });
    }
};

} // namespace cub
