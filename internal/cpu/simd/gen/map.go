package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// operands are those of an element-wise loop. Each call loads one again, which spares registers.
type operands struct {
	x, y, z func() lanes
	// pass makes the loop return true if a mask has a lane set.
	pass func(mask lanes)
}

// elementwise emits dst = f(x, y, z) for size bytes, some vectors at a time. The rest takes
// the same instructions, at most a vector at a time, so a result does not depend on its place.
// Operands that f does not load may be nil.
//
// A loop that is slower than memory also prefetches size bytes from each address that it names in soon.
func elementwise(name string, t elem, vectors int, f func(operands) lanes, soon ...string) {
	params := "dst, x, y, z *byte, size int"
	for _, name := range soon {
		params += ", " + name + " uintptr"
	}
	function(name+t.name, "func("+params+") (passed bool)")
	dst, x, y, z, size := load("dst"), load("x"), load("y"), load("z"), load("size")
	offset, passed := zeroed(), zeroed()
	at := func(base Register, i int) Mem { return Mem{Base: base, Index: offset, Scale: 1, Disp: i * vector} }
	emit := func(n int, read reader) []VecVirtual {
		loader := func(base Register) func() lanes {
			return func() lanes {
				places := make([]Mem, n)
				for i := range places {
					places[i] = at(base, i)
				}
				return lanes{t, read(places...)}
			}
		}
		pass := func(mask lanes) {
			for _, v := range mask.regs {
				cpu.note(v, passed)
			}
		}
		return f(operands{loader(x), loader(y), loader(z), pass}).regs
	}

	last := load("size")
	sub(U32(vectors*vector), last)
	cpu.jumpIf(last, lt, U8(0), "rest")
	var streams []GPVirtual
	for _, name := range soon {
		streams = append(streams, load(name))
	}
	cpu.label("whole")
	for _, stream := range streams {
		cpu.prefetch(at(stream, 0), 2)
	}
	for i, v := range emit(vectors, readWhole) {
		cpu.copy(v, at(dst, i))
	}
	add(U32(vectors*vector), offset)
	cpu.jumpIf(offset, le, last, "whole")

	cpu.label("rest")
	left := copyOf(size)
	sub(offset, left)
	cpu.jumpIf(left, le, U8(0), "done")
	v := emit(1, cpu.firstBytes(left).read)[0]
	cpu.jumpIf(left, lt, U8(vector), "part")
	cpu.copy(v, at(dst, 0))
	add(U8(vector), offset)
	cpu.jump("rest")
	cpu.label("part")
	cpu.storePart(v, at(dst, 0), left)

	cpu.label("done")
	cpu.setResult(placeOf(Return("passed")), passed)
	cpu.ret()
}

// arithmetic emits the loops whose results are exact, or rounded once.
func arithmetic(t elem) {
	loop := func(name string, f func(operands) lanes) { elementwise(name, t, 4, f) }
	relation := func(name string, predicate U8) {
		loop(name, func(o operands) lanes { return o.x().is(predicate, o.y()).and(1) })
	}
	loop("add", func(o operands) lanes { return o.x().plus(o.y()) })
	loop("sub", func(o operands) lanes { return o.x().minus(o.y()) })
	loop("mul", func(o operands) lanes { return o.x().times(o.y()) })
	loop("div", func(o operands) lanes { return o.x().over(o.y()) })
	loop("neg", func(o operands) lanes { return o.x().neg() })
	loop("abs", func(o operands) lanes { return o.x().abs() })
	loop("floor", func(o operands) lanes { return o.x().floor() })
	loop("sqrt", func(o operands) lanes { return o.x().sqrt() })
	relation("less", less)
	relation("lessEqual", lessEqual)
	relation("equal", equal)
	relation("notEqual", notEqual)
	loop("where", func(o operands) lanes { return o.x().is(notEqual, 0).where(o.y(), o.z()) })
}
