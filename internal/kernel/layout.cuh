// The assertions that a CUDA struct has the layout of a Go struct. Package shared
// generates the headers that use them.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <type_traits>

// SAME_LAYOUT follows the definition of a struct that Go fills in. For a template,
// one instance is enough if its layout does not depend on the parameters.
#define SAME_LAYOUT(goName, ...) template struct go_##goName<__VA_ARGS__>

// An integer may differ in its sign, or be an enum. A pointer may point to anything.
template <class Field, class Go>
constexpr bool kSameKind = sizeof(Field) == sizeof(Go) && std::is_scalar_v<Field> && std::is_pointer_v<Field> == std::is_pointer_v<Go> &&
                           std::is_floating_point_v<Field> == std::is_floating_point_v<Go> &&
                           std::is_same_v<Field, bool> == std::is_same_v<Go, bool>;

#define GO_TYPE_OF(path) std::remove_cv_t<std::remove_reference_t<decltype(static_cast<S*>(nullptr)->path)>>

#define GO_FIELD(path, offset, Go) \
  static_assert(offsetof(S, path) == offset && kSameKind<GO_TYPE_OF(path), Go>, "in Go, " #path " is " #Go " at offset " #offset)

#define GO_ARRAY(path, length, bytes) \
  static_assert(std::extent_v<GO_TYPE_OF(path)> == length && sizeof(GO_TYPE_OF(path)) == bytes, "in Go, " #path " is " #length " elements in " #bytes " bytes")
