#include "report/json.h"
#include <charconv>

namespace cuda4cpu {

void Json::append_hex(unsigned char byte)
{
    constexpr std::string_view digits = "0123456789abcdef";
    text_.insert(text_.end(), {digits[byte >> 4], digits[byte & 15]});
}

void Json::begin_value(const char *key)
{
    if (!text_.empty() && text_.back() != '{' && text_.back() != '[') append(",");
    if (!key) return;
    append("\"");
    append(key);
    append("\":");
}

Json &Json::open(char bracket, const char *key)
{
    begin_value(key);
    text_.push_back(bracket);
    return *this;
}

Json &Json::close(char bracket)
{
    text_.push_back(bracket);
    return *this;
}

Json &Json::text(const char *key, std::string_view value)
{
    open('"', key);
    for (unsigned char byte : value) {
        if (byte >= ' ' && byte != '"' && byte != '\\') {
            text_.push_back(char(byte));
            continue;
        }
        append("\\u00");
        append_hex(byte);
    }
    return close('"');
}

Json &Json::hex(const char *key, std::string_view bytes)
{
    open('"', key);
    for (unsigned char byte : bytes) append_hex(byte);
    return close('"');
}

Json &Json::number(const char *key, uint64_t value)
{
    char digits[20];
    begin_value(key);
    text_.insert(text_.end(), digits, std::to_chars(digits, std::end(digits), value).ptr);
    return *this;
}

Json &Json::index(const char *key, debug::Index3 value)
{
    open('[', key);
    for (uint32_t part : {value.x, value.y, value.z}) number(nullptr, part);
    return close(']');
}

Json &Json::site(const char *key, Site site)
{
    if (!site.file) return *this;
    return open('[', key).text(nullptr, site.file).number(nullptr, site.line).close(']');
}

Json &Json::details(const Fault &fault)
{
    if (fault.what == Defect::texture)
        return text("kind", name_of(fault.kind)).text("message", fault.message);
    return text("condition", fault.condition);
}

Json &Json::details(const Wait &wait)
{
    using debug::FiberState;
    if (wait.state == FiberState::at_warp_function) number("mask", wait.lanes);
    if (wait.state == FiberState::at_tile_function) number("tile", wait.tile_size);
    if (wait.state == FiberState::at_phase) number("lacks", wait.lacking);
    if (wait.state == FiberState::at_grid_barrier) number("grid", 1);
    return number("at_barrier", wait.state == FiberState::at_barrier);
}

} // namespace cuda4cpu
