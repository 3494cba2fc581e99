// The tables that a formula reads by index.
#pragma once

#include "internal/kernel/jit/hole.cuh"
#include "internal/kernel/jit/tables.go.cuh"

template <int... kTable, int... kAxis>
DEVICE void nameTables(const float* const* data, const uint32_t* sizes, std::integer_sequence<int, kTable...>, std::integer_sequence<int, kAxis...>) {
  asm volatile(".reg .u64 %%table<%0>;\n.reg .u32 %%size<%1>;" ::"n"(sizeof...(kTable)), "n"(sizeof...(kAxis)));
  ([&] { asm volatile("mov.u64 %%table%0, %1;" ::"n"(kTable), "l"(data[kTable])); }(), ...);
  ([&] { asm volatile("mov.u32 %%size%0, %1;" ::"n"(kAxis), "r"(sizes[kAxis])); }(), ...);
}

// Tables are contiguous, and those that are read are not empty.
struct Tables {
  const float* data[kMaxTables];
  uint32_t sizes[kTableAxes];

  // declare makes the tables known to the formulas of a kernel, or of a function that is not
  // inlined. It is called once, before all else.
  DEVICE void declare() const { nameTables(data, sizes, std::make_integer_sequence<int, kMaxTables>(), std::make_integer_sequence<int, kTableAxes>()); }
};
SAME_LAYOUT(Tables, Tables);

// offsetOf turns the output of an expr.Index into the offset that it stands for.
DEVICE uint32_t offsetOf(float output) { return __float_as_uint(output); }
DEVICE uint32_t offsetOf(double output) { return output; }
