#include "sanitize/red_zones.h"
#include "base/modules.h"
#include "base/storage.h"
#include "debug/sanitizer_hooks.h"
#include "debug/sanitizer_tools.h"
#include "exec/shared_list.h"
#include <cuda4cpu/builtins.h>
#include <mutex>

#define TEXT_OF(number) #number
#define TEXT(macro) TEXT_OF(macro)

// C++ cannot leave room before a variable. The alignment suits every vector and matrix type.
// clang-format off
asm(".pushsection .tbss, \"awT\", %nobits\n"
    ".balign 256\n"
    ".zero " TEXT(DYNAMIC_RED_ZONE) "\n"
    ".globl cuda4cpu_dynamic_shared\n"
    ".type cuda4cpu_dynamic_shared, %tls_object\n"
    ".size cuda4cpu_dynamic_shared, " TEXT(DYNAMIC_CAPACITY) "\n"
    "cuda4cpu_dynamic_shared:\n"
    ".zero " TEXT(DYNAMIC_CAPACITY) " + " TEXT(DYNAMIC_RED_ZONE) "\n"
    ".popsection");
// clang-format on

namespace cuda4cpu::sanitize {
namespace {

// An object with the bytes that are forbidden before and after it.
struct Guarded {
    Object object;
    size_t before, after;
    uintptr_t descriptions[2]; // Valgrind's handles

    bool reaches(uintptr_t address) const
    {
        return address >= object.start - before && address < object.end() + after;
    }
};

// A variable is guarded once, by its address: the workers' copies have different ones.
using GuardedByAddress = Map<uintptr_t, Guarded>;

std::mutex mutex;

__thread size_t guarded_serial;
__thread Guarded dynamic_shared = {};

uintptr_t forbid(uintptr_t start, size_t size, const char *side, const Object &object)
{
    if (__asan_poison_memory_region) {
        __asan_poison_memory_region(reinterpret_cast<void *>(start), size);
        return 0;
    }
    Line description;
    description << "red zone " << side << " " << object;
    ask_valgrind(Request::make_inaccessible, start, size);
    return ask_valgrind(Request::create_block, start, size, description.c_str());
}

void allow(uintptr_t start, size_t size, uintptr_t description)
{
    if (__asan_unpoison_memory_region)
        __asan_unpoison_memory_region(reinterpret_cast<void *>(start), size);
    ask_valgrind(Request::make_defined, start, size);
    ask_valgrind(Request::discard_block, 0, description);
}

Guarded guard(const Object &object, size_t before, size_t after)
{
    // Where ASan has a red zone of its own, its report names the variable by itself.
    size_t known = 0;
    while (known < after && __asan_address_is_poisoned &&
           __asan_address_is_poisoned(reinterpret_cast<void *>(object.end() + known)))
        ++known;
    return {object,
            before,
            after,
            {forbid(object.start - before, before, "before", object),
             forbid(object.end() + known, after - known, "after", object)}};
}

void unguard(const Guarded &guarded)
{
    allow(guarded.object.start - guarded.before, guarded.before, guarded.descriptions[0]);
    allow(guarded.object.end(), guarded.after, guarded.descriptions[1]);
}

void add(const Object &object, size_t red_zone)
{
    auto &all = the<GuardedByAddress>();
    if (red_zone && !all.count(object.start))
        all.emplace(object.start, guard(object, red_zone, red_zone));
}

void remove(const volatile void *address)
{
    auto &all = the<GuardedByAddress>();
    if (auto found = all.find(uintptr_t(address)); found != all.end()) {
        unguard(found->second);
        all.erase(found);
    }
}

} // namespace

bool is_watched() { return __asan_poison_memory_region || under_valgrind(); }

void guard_shared(const debug::Launch &launch)
{
    if (!is_watched()) return;
    std::lock_guard lock(mutex);
    guarded_serial = SharedList().visit_after(guarded_serial, [](const SharedVariable &each) {
        add({each.name, "shared", uintptr_t(each.address()), each.size}, each.red_zone);
    });

    const size_t size = launch.dynamic_shared;
    if (dynamic_shared.before && dynamic_shared.object.size == size) return;
    if (dynamic_shared.before) unguard(dynamic_shared);
    dynamic_shared =
        guard({"extern __shared__", "dynamic shared", uintptr_t(cuda4cpu_dynamic_shared), size},
              DYNAMIC_RED_ZONE, DYNAMIC_CAPACITY + DYNAMIC_RED_ZONE - size);
}

// The C library hands a thread's memory to the next thread.
void unguard_shared()
{
    if (!dynamic_shared.before) return;
    std::lock_guard lock(mutex);
    SharedList().visit_after(0, [](const SharedVariable &each) { remove(each.address()); });
    unguard(dynamic_shared);
    dynamic_shared = {};
    guarded_serial = 0;
}

void guard_variable(const debug::Allocation &variable, const ListedVariable &row)
{
    if (!row.red_zone || !is_watched()) return;
    // The loader copies a library's variable into a program that names it, without the room.
    const auto home = module_at(uintptr_t(&row)), now = module_at(uintptr_t(variable.address));
    if (!home || !now || home->bias != now->bias) return;
    std::lock_guard lock(mutex);
    add(object_of(variable), row.red_zone);
}

void unguard_variable(const volatile void *address)
{
    std::lock_guard lock(mutex);
    remove(address);
}

std::optional<Object> variable_near(uintptr_t address)
{
    if (dynamic_shared.reaches(address)) return dynamic_shared.object;
    std::lock_guard lock(mutex);
    for (const auto &[start, guarded] : the<GuardedByAddress>())
        if (guarded.reaches(address)) return guarded.object;
    return std::nullopt;
}

} // namespace cuda4cpu::sanitize
