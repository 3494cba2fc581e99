package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// leaks emits the derivative of LeakyReLU at x, where y points to the slope.
func leaks(t elem) {
	elementwise("leaks", t, 4, func(o operands) lanes {
		x, slope := o.x(), YMM()
		t.broadcast(Mem{Base: load("y")}, slope)
		return x.like(0).is(less, x).where(1, lanes{t, []VecVirtual{slope, slope, slope, slope}})
	})
}

// entryWords emits the random word of each entry, whose row is in x and whose column is
// in y. z points to the keys of the rounds, which the rest of the counter follows.
func entryWords() {
	const place = 3 // of the bit that chooses among the words of a block
	const others bits = 1<<32 - 1 - 1<<place
	elementwise("entryWords", f32, 1, func(o operands) lanes {
		keys := load("z")
		rest := Mem{Base: keys, Disp: 80}
		a, b := cpu.spread(o.x().and(others)), cpu.spread(o.y().and(others))
		a, b, c, d := philoxRounds(a, b, a.word(rest), a.word(rest.Offset(4)), keys)
		byColumn := o.y().left(31 - place).negative()
		upper, lower := byColumn.where(cpu.collect(b), cpu.collect(a)), byColumn.where(cpu.collect(d), cpu.collect(c))
		return o.x().left(31-place).negative().where(lower, upper)
	})
}

func (avx2) spread(x lanes) lanes {
	even := lanes{f64, x.regs}
	return lanes{f64, []VecVirtual{even.regs[0], even.right(32).regs[0]}}
}

func (avx2) collect(x lanes) lanes {
	odd, all := lanes{f64, x.regs[1:]}.left(32), YMM()
	VPBLENDD(U8(0xaa), odd.regs[0], x.regs[0], all)
	return lanes{f32, []VecVirtual{all}}
}

func (*neon) spread(x lanes) lanes  { return x }
func (*neon) collect(x lanes) lanes { return x }
