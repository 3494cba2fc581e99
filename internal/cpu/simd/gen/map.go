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
// the same instructions, a masked vector at a time, so a result does not depend on its place.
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
	emit := func(n int, read func(src Mem, dst VecVirtual)) []VecVirtual {
		loader := func(base Register) func() lanes {
			return func() lanes {
				return lanes{t, make([]VecVirtual, n)}.each(func(i int, v VecVirtual) { read(at(base, i), v) })
			}
		}
		pass := func(mask lanes) {
			for _, v := range mask.regs {
				set := GP32()
				VMOVMSKPS(v, set)
				ORL(set, passed.As32())
			}
		}
		return f(operands{loader(x), loader(y), loader(z), pass}).regs
	}

	last := load("size")
	SUBQ(U32(vectors*vector), last)
	JLT(LabelRef("rest"))
	var streams []GPVirtual
	for _, name := range soon {
		streams = append(streams, load(name))
	}
	Label("whole")
	for _, stream := range streams {
		PREFETCHT1(at(stream, 0))
	}
	for i, v := range emit(vectors, func(src Mem, dst VecVirtual) { VMOVUPS(src, dst) }) {
		VMOVUPS(v, at(dst, i))
	}
	ADDQ(U32(vectors*vector), offset)
	CMPQ(offset, last)
	JLE(LabelRef("whole"))

	Label("rest")
	left, mask, places := GP64(), YMM(), YMM()
	MOVQ(size, left)
	SUBQ(offset, left)
	JLE(LabelRef("done"))
	VMOVQ(left, mask.AsX())
	VPBROADCASTD(mask.AsX(), mask)
	VPMOVZXBD(constant(0x1c181410_0c080400), places) // The byte at which each lane starts.
	VPCMPGTD(places, mask, mask)
	v := emit(1, func(src Mem, dst VecVirtual) { VMASKMOVPS(src, mask, dst) })[0]
	CMPQ(left, U8(vector))
	JLT(LabelRef("part"))
	VMOVUPS(v, at(dst, 0))
	ADDQ(U8(vector), offset)
	JMP(LabelRef("rest"))
	Label("part")
	storePart(v, at(dst, 0), left, "part")

	Label("done")
	result, err := Return("passed").Resolve()
	if err != nil {
		panic(err)
	}
	TESTL(passed.As32(), passed.As32())
	SETNE(result.Addr)
	VZEROUPPER()
	RET()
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
