// Which face of a cubemap a direction points to, and where.
#pragma once
#include <cmath>

namespace cuda4cpu::api {

// A face of a cubemap, with coordinates from 0 to 1.
struct OnFace {
    int face;
    float at[2];
};

// For each face, the axis and the sign of m, s and t in the guide's table.
constexpr struct {
    int axis;
    float sign;
} face_axes[6][3] = {
    {{0, 1}, {2, -1}, {1, -1}}, {{0, -1}, {2, 1}, {1, -1}}, {{1, 1}, {0, 1}, {2, 1}},
    {{1, -1}, {0, 1}, {2, -1}}, {{2, 1}, {0, 1}, {1, -1}},  {{2, -1}, {0, -1}, {1, -1}},
};

inline OnFace project(const float *direction, int face)
{
    auto along = [&](int i) {
        return face_axes[face][i].sign * direction[face_axes[face][i].axis];
    };
    return {face, {(along(1) / along(0) + 1) / 2, (along(2) / along(0) + 1) / 2}};
}

inline OnFace project(const float *direction)
{
    const float x = std::fabs(direction[0]), y = std::fabs(direction[1]),
                z = std::fabs(direction[2]);
    const int axis = x > y && x > z ? 0 : y > z ? 1 : 2;
    return project(direction, 2 * axis + (direction[axis] < 0));
}

} // namespace cuda4cpu::api
