// Graphs whose end depends on what the host does after launching them.
#include "graphs.h"
#include <atomic>
#include <thread>

using Handle = cudaGraphConditionalHandle;

__global__ void wait_for(volatile int *flag)
{
    while (!*flag) {
    }
}
__global__ void set_flag(int *flag) { atomicExch(flag, 1); }
// It has no loop of its own: the while node does the waiting.
__global__ void go_on_until(Handle loop, volatile int *flag)
{
    cudaGraphSetConditional(loop, !*flag);
}
__global__ void count_to(Handle loop, int *count, int limit)
{
    cudaGraphSetConditional(loop, ++*count % limit != 0);
}
__global__ void choose(Handle handle, unsigned value) { cudaGraphSetConditional(handle, value); }
__global__ void fail_at(int *count, int limit)
{
    if (++*count == limit) __trap();
}

struct Flag {
    int *address;

    Flag()
    {
        EXPECT_OK(cudaMallocHost(&address, sizeof(int)));
        *address = 0;
    }
    ~Flag() { cudaFreeHost(address); }
    void set() { *(volatile int *)address = 1; }
};

cudaStream_t recorder;

// Adds a while node. `fill` gets its handle, and launches the body into `recorder`.
template <class Fill> cudaGraph_t add_loop(cudaGraph_t graph, Fill fill)
{
    Handle loop;
    EXPECT_OK(cudaGraphConditionalHandleCreate(&loop, graph, 1, cudaGraphCondAssignDefault));
    cudaGraph_t body = add_conditional(graph, loop, cudaGraphCondTypeWhile, 1)[0];
    return capture(recorder, [&] { fill(loop); }, body);
}

void a_loop_waits(bool for_host)
{
    Flag flag;
    Buffer<int> number(1);
    cudaGraph_t graph = new_graph();
    add_digit(graph, number.data, 1);
    add_loop(graph, [&](Handle loop) { go_on_until<<<1, 1, 0, recorder>>>(loop, flag.address); });
    add_digit(graph, number.data, 2, {nodes_of(graph).back()});
    cudaGraphExec_t executable = instantiate(graph);
    cudaStream_t stream = new_stream();
    EXPECT_OK(cudaGraphLaunch(executable, stream));
    EXPECT_OK(cudaGraphLaunch(executable, stream));
    EXPECT_OK(cudaGraphExecDestroy(executable));
    append<<<1, 1, 0, stream>>>(number.data, 3);
    EXPECT(cudaStreamQuery(stream) == cudaErrorNotReady);
    if (for_host)
        flag.set();
    else
        set_flag<<<1, 1, 0, new_stream()>>>(flag.address);
    EXPECT_OK(cudaStreamSynchronize(stream));
    EXPECT(number.read()[0] == 12123);
}

void a_branch_follows_a_kernel_that_waits()
{
    Flag flag;
    Buffer<int> number(1);
    cudaGraph_t graph = new_graph();
    Handle handle;
    EXPECT_OK(cudaGraphConditionalHandleCreate(&handle, graph, 1, cudaGraphCondAssignDefault));
    auto start = [&] {
        append<<<1, 1, 0, recorder>>>(number.data, 1);
        wait_for<<<1, 1, 0, recorder>>>(flag.address);
        choose<<<1, 1, 0, recorder>>>(handle, 0);
    };
    capture(recorder, start, graph);
    cudaGraph_t *bodies = add_conditional(graph, handle, cudaGraphCondTypeIf, 2);
    add_digit(bodies[0], number.data, 2);
    add_digit(bodies[1], number.data, 3);
    cudaGraphExec_t executable = instantiate(graph);
    cudaStream_t stream = new_stream();
    cudaEvent_t done = new_event();
    EXPECT_OK(cudaGraphLaunch(executable, stream));
    EXPECT_OK(cudaGraphLaunch(executable, stream));
    EXPECT_OK(cudaEventRecord(done, stream));
    flag.set();
    EXPECT_OK(cudaEventSynchronize(done));
    EXPECT(number.read()[0] == 1313);
}

void long_loops_nest()
{
    Buffer<int> counts(2);
    cudaGraph_t graph = new_graph();
    Handle outer, inner;
    EXPECT_OK(cudaGraphConditionalHandleCreate(&outer, graph, 1, cudaGraphCondAssignDefault));
    cudaGraph_t body = add_conditional(graph, outer, cudaGraphCondTypeWhile, 1)[0];
    EXPECT_OK(cudaGraphConditionalHandleCreate(&inner, body));
    auto start = [&] {
        count_to<<<1, 1, 0, recorder>>>(outer, counts.data, 3);
        choose<<<1, 1, 0, recorder>>>(inner, 1);
    };
    capture(recorder, start, body);
    capture(
        recorder, [&] { count_to<<<1, 1, 0, recorder>>>(inner, counts.data + 1, 250); },
        add_conditional(body, inner, cudaGraphCondTypeWhile, 1)[0]);
    cudaGraphExec_t executable = instantiate(graph);
    EXPECT_OK(cudaGraphLaunch(executable, 0));
    EXPECT_OK(cudaGraphLaunch(executable, 0));
    EXPECT(counts.read() == std::vector<int>{6, 1500});
}

void a_user_object_outlives_the_launch()
{
    static std::atomic<int> destroyed;
    Flag flag;
    cudaGraph_t graph = capture(recorder, [&] { wait_for<<<1, 1, 0, recorder>>>(flag.address); });
    cudaUserObject_t object;
    auto destroy = [](void *) { ++destroyed; };
    EXPECT_OK(cudaUserObjectCreate(&object, &flag, destroy, 1, cudaUserObjectNoDestructorSync));
    EXPECT_OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
    cudaGraphExec_t executable = instantiate(graph);
    EXPECT_OK(cudaGraphLaunch(executable, new_stream()));
    EXPECT_OK(cudaGraphDestroy(graph));
    EXPECT_OK(cudaGraphExecDestroy(executable));
    EXPECT(destroyed == 0);
    flag.set();
    while (destroyed == 0) std::this_thread::yield();
}

// The first node has another thread launch into the same stream, and gives it time to.
void a_launch_is_one_unit_in_its_stream()
{
    static std::atomic<bool> begun;
    Buffer<int> number(1);
    cudaStream_t stream = new_stream();
    auto begin = [](void *) {
        begun = true;
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    };
    cudaGraph_t graph = capture(recorder, [&] {
        EXPECT_OK(cudaLaunchHostFunc(recorder, begin, nullptr));
        append<<<1, 1, 0, recorder>>>(number.data, 1);
    });
    std::thread other([&] {
        while (!begun) std::this_thread::yield();
        append<<<1, 1, 0, stream>>>(number.data, 2);
    });
    EXPECT_OK(cudaGraphLaunch(instantiate(graph), stream));
    other.join();
    EXPECT_OK(cudaStreamSynchronize(stream));
    EXPECT(number.read()[0] == 12);
}

void a_failure_ends_a_long_loop()
{
    Buffer<int> count(1);
    cudaGraph_t graph = new_graph();
    add_loop(graph, [&](Handle) { fail_at<<<1, 1, 0, recorder>>>(count.data, 300); });
    EXPECT_OK(cudaGraphLaunch(instantiate(graph), 0));
    EXPECT(cudaDeviceSynchronize() == cudaErrorLaunchFailure);
}

// The body of a loop in the background races with a kernel of another stream.
void forgets_to_wait()
{
    Flag flag;
    Buffer<int> count(1);
    cudaStream_t stream = new_stream();
    cudaGraph_t graph = new_graph();
    add_loop(graph, [&](Handle loop) { count_to<<<1, 1, 0, recorder>>>(loop, count.data, 3); });
    wait_for<<<1, 1, 0, stream>>>(flag.address);
    EXPECT_OK(cudaGraphLaunch(instantiate(graph), stream));
    append<<<1, 1, 0, new_stream()>>>(count.data, 1);
    flag.set();
    EXPECT_OK(cudaDeviceSynchronize());
}

void never_ends()
{
    Flag flag;
    cudaGraph_t graph = new_graph();
    add_loop(graph, [&](Handle loop) {
        go_on_until<<<1, 1, 0, recorder>>>(loop, flag.address); // mark: endless
    });
    EXPECT_OK(cudaGraphLaunch(instantiate(graph), 0));
    std::getchar();
    flag.set();
    EXPECT_OK(cudaDeviceSynchronize());
}

int main(int argc, char **arguments)
{
    recorder = new_stream();
    if (argc > 1) {
        std::string(arguments[1]) == "racing" ? forgets_to_wait() : never_ends();
        return 0;
    }
    a_loop_waits(true);
    a_loop_waits(false);
    a_branch_follows_a_kernel_that_waits();
    long_loops_nest();
    a_user_object_outlives_the_launch();
    a_launch_is_one_unit_in_its_stream();
#ifndef __CUDA4CPU_CHECK__ // the checker would report the trap
    a_failure_ends_a_long_loop();
#endif
}
