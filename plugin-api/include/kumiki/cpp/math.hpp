// Vectors, rotations, colors and transforms, laid out as the engine's are.
#ifndef KUMIKI_CPP_MATH_HPP
#define KUMIKI_CPP_MATH_HPP

#include <math.h>

namespace kumiki {

struct Vec2 {
    float x = 0, y = 0;

    bool operator==(const Vec2 &) const = default;
    Vec2 operator+(Vec2 other) const { return {x + other.x, y + other.y}; }
    Vec2 operator*(float factor) const { return {x * factor, y * factor}; }
    float dot(Vec2 other) const { return x * other.x + y * other.y; }
};

struct Vec3 {
    float x = 0, y = 0, z = 0;

    bool operator==(const Vec3 &) const = default;
    Vec3 operator+(Vec3 other) const { return {x + other.x, y + other.y, z + other.z}; }
    Vec3 operator*(float factor) const { return {x * factor, y * factor, z * factor}; }
    float dot(Vec3 other) const { return x * other.x + y * other.y + z * other.z; }
    Vec3 cross(Vec3 o) const { return {y * o.z - z * o.y, z * o.x - x * o.z, x * o.y - y * o.x}; }
};

struct alignas(16) Vec4 {
    float x = 0, y = 0, z = 0, w = 0;

    bool operator==(const Vec4 &) const = default;
    Vec4 operator+(Vec4 other) const { return {x + other.x, y + other.y, z + other.z, w + other.w}; }
    Vec4 operator*(float factor) const { return {x * factor, y * factor, z * factor, w * factor}; }
    float dot(Vec4 other) const { return x * other.x + y * other.y + z * other.z + w * other.w; }
};

template <class V>
concept Vector = requires(V vector) {
    vector.dot(vector * vector.x);
};

template <Vector V> V operator-(V vector) { return vector * -1; }
template <Vector V> V operator-(V left, V right) { return left + -right; }
template <Vector V> V operator*(float factor, V vector) { return vector * factor; }
template <Vector V> V operator/(V vector, float divisor) { return vector * (1 / divisor); }
template <Vector V> V &operator+=(V &left, V right) { return left = left + right; }
template <Vector V> V &operator-=(V &left, V right) { return left = left - right; }
template <Vector V> V &operator*=(V &vector, float factor) { return vector = vector * factor; }
template <Vector V> float length(V vector) { return sqrtf(vector.dot(vector)); }
template <Vector V> V normalize_or_zero(V vector) { return length(vector) > 0 ? vector / length(vector) : V{}; }

// A rotation.
struct alignas(16) Quat {
    float x = 0, y = 0, z = 0, w = 1;

    // The axis has a length of 1.
    static Quat about(Vec3 axis, float degrees) {
        float half = degrees * 0.00872664626F;
        return {axis.x * sinf(half), axis.y * sinf(half), axis.z * sinf(half), cosf(half)};
    }

    bool operator==(const Quat &) const = default;

    // `first`, and then this one.
    Quat operator*(Quat first) const {
        Vec3 ours{x, y, z}, theirs{first.x, first.y, first.z};
        Vec3 axis = theirs * w + ours * first.w + ours.cross(theirs);
        return {axis.x, axis.y, axis.z, w * first.w - ours.dot(theirs)};
    }

    Vec3 operator*(Vec3 vector) const {
        Vec3 axis{x, y, z}, twice = axis.cross(vector) * 2;
        return vector + twice * w + axis.cross(twice);
    }
};

// sRGB with straight alpha.
struct Color {
    float r = 1, g = 1, b = 1, a = 1;

    bool operator==(const Color &) const = default;
};

// An object's rotation, position and scale relative to its parent. +X is right, +Y is up and -Z is forward.
struct Transform {
    Quat rotation = {};
    Vec3 position = {};
    Vec3 scale = {1, 1, 1};

    // Applies a rotation on top of the current one, about the parent's axes.
    void rotate(Quat by) {
        Quat turned = by * rotation;
        Vec4 unit = normalize_or_zero(Vec4{turned.x, turned.y, turned.z, turned.w});
        rotation = {unit.x, unit.y, unit.z, unit.w};
    }

    void rotate_x_degrees(float degrees) { rotate(Quat::about({1, 0, 0}, degrees)); }
    void rotate_y_degrees(float degrees) { rotate(Quat::about({0, 1, 0}, degrees)); }
    void rotate_z_degrees(float degrees) { rotate(Quat::about({0, 0, 1}, degrees)); }
    Vec3 forward() const { return rotation * Vec3{0, 0, -1}; }
};

} // namespace kumiki

#endif
