#include "exec/shared_list.h"

namespace cuda4cpu {

// Two objects that are the same to the byte share their tables.
void SharedList::add(SharedVariable &variable) const
{
    if (variable.serial) return;
    variable.serial = ++newest_serial_;
    variable.next = first_;
    first_ = &variable;
}

void SharedList::remove(const SharedVariable &variable) const
{
    SharedVariable **link = &first_;
    while (*link && *link != &variable) link = &(*link)->next;
    if (*link) *link = variable.next;
}

} // namespace cuda4cpu
