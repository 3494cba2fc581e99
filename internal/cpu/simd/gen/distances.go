package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// distances emits out[j] = Σ (query[f] − points[f][j])², for features > 0. size is a positive
// multiple of four vectors, whose sums hide each other's latency.
func distances(t elem) {
	const vectors = 4
	function("distances"+t.name, "func(out *byte, size int, query *byte, queryStride int, points *byte, stride, features int)")
	out, offset := load("out"), zeroed()
	cpu.label("group")
	query, points, left := load("query"), load("points"), load("features")
	add(offset, points)
	sums := accumulators(YMM, vectors)
	cpu.label("feature")
	at := YMM()
	t.broadcast(Mem{Base: query}, at)
	for i, sum := range sums {
		difference := YMM()
		t.do(opSub)(Mem{Base: points, Disp: i * vector}, at, difference)
		t.fma(difference, difference, sum)
	}
	add(param("queryStride"), query)
	add(param("stride"), points)
	cpu.repeat(left, "feature")
	for i, sum := range sums {
		cpu.copy(sum, Mem{Base: out, Index: offset, Scale: 1, Disp: i * vector})
	}
	add(U32(vectors*vector), offset)
	cpu.jumpIf(offset, ne, param("size"), "group")
	cpu.ret()
}
