// Unmodified takes the place of a Modifier in the kernels that are compiled ahead.
#pragma once

struct Unmodified {
  static constexpr bool kModifies = false;
  template <class F> struct Score {
    F value;
  };
};
