#include "check/modules.h"
#include "base/modules.h"
#include "check/stamp.h"
#include <atomic>
#include <climits>
#include <cuda4cpu/builtins.h>
#include <link.h>
#include <mutex>

namespace cuda4cpu::check {
namespace {

// A lasting address is this bit, its file's number and an offset. The bit above is spot_for's.
constexpr uintptr_t lasting_bit = uintptr_t(1) << 62;
constexpr unsigned offset_bits = 40;
constexpr uintptr_t offset_mask = (uintptr_t(1) << offset_bits) - 1;

using Text = std::basic_string<char, std::char_traits<char>, Mallocator<char>>;

struct Files {
    std::mutex mutex;
    Set<Text> texts;
    // By the loader's name and the build id.
    Map<std::pair<std::string_view, std::string_view>, uintptr_t> numbers;
    Vector<CodePlace> starts;

    std::string_view keep(std::string_view text) { return *texts.emplace(text).first; }
};

std::atomic<uint64_t> unloads;

// The module in which a kernel last asked. No launch outlives its code.
struct Recent {
    uintptr_t low, size, shift;
    uint64_t unloads;
};
__thread Recent recent;

uintptr_t number_of(const Module &module)
{
    Files &files = the<Files>();
    std::lock_guard lock(files.mutex);
    if (auto known = files.numbers.find({module.path, module.build_id});
        known != files.numbers.end())
        return known->second;
    char whole[PATH_MAX];
    const char *path = realpath(*module.path ? module.path : "/proc/self/exe", whole);
    const std::string_view build_id = files.keep(module.build_id);
    files.starts.push_back({files.keep(path ? path : module.path), build_id, 0});
    return files.numbers[{files.keep(module.path), build_id}] = files.starts.size() - 1;
}

} // namespace

uintptr_t lasting(uintptr_t pc)
{
    if (pc == 0 || pc >= lasting_bit) return pc;
    if (!cuda4cpu_on_device || pc - recent.low >= recent.size || recent.unloads != unloads) {
        const auto module = module_at(pc);
        if (!module) return pc;
        const uintptr_t start = lasting_bit | number_of(*module) << offset_bits;
        recent = {module->segment, module->segment_size, start - module->bias, unloads};
    }
    return pc + recent.shift;
}

Spot lasting(Spot spot) { return {lasting(spot.pc), lasting(spot.caller)}; }

Stack lasting(Stack stack)
{
    for (uint32_t frame = 0; frame < stack.depth; ++frame)
        stack.pcs[frame] = lasting(stack.pcs[frame]);
    return stack;
}

const char *lasting(const char *text)
{
    std::lock_guard lock(the<Files>().mutex);
    return text ? the<Files>().keep(text).data() : nullptr;
}

std::optional<CodePlace> locate(uintptr_t pc)
{
    pc = lasting(pc);
    if (pc / lasting_bit != 1) return std::nullopt;
    std::lock_guard lock(the<Files>().mutex);
    CodePlace place = the<Files>().starts[(pc - lasting_bit) >> offset_bits];
    place.offset = pc & offset_mask;
    return place;
}

void notice_unloads()
{
    uint64_t now = 0;
    dl_iterate_phdr(
        [](dl_phdr_info *any, size_t, void *count) {
            *static_cast<uint64_t *>(count) = any->dlpi_subs;
            return 1;
        },
        &now);
    unloads = now;
}

uint64_t known_unloads() { return unloads; }

} // namespace cuda4cpu::check
