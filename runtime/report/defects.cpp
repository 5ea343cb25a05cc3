#include "report/defects.h"

namespace cuda4cpu {

const char *name_of(Defect defect)
{
    static constexpr const char *names[] = {
        "",
#define DEFECT(enumerator, name) name,
#include "report/defects.inc"
#undef DEFECT
    };
    return names[unsigned(defect)];
}

const char *name_of(FindingKind kind)
{
    switch (kind) {
    case FindingKind::api_error:
        return "api-error";
    case FindingKind::misaligned:
        return "misaligned";
    case FindingKind::out_of_bounds:
        return "out-of-bounds";
    case FindingKind::undefined_behavior:
        return "undefined-behavior";
    case FindingKind::use_after_free:
        return "use-after-free";
    }
    return "";
}

} // namespace cuda4cpu
