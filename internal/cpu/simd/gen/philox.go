package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// philox emits groups > 0 groups of eight blocks with consecutive counters. A word has a
// lane of 64 bits, whose upper half the products ignore.
func philox() {
	function("philoxBlocks", "func(words *uint32, groups int, first, draw uint64, keys *[10][2]uint32)")
	words, groups, keys := load("words"), load("groups"), load("keys")
	repeat := func(src Mem) lanes {
		v := YMM()
		VPBROADCASTQ(src, v)
		return lanes{f64, []VecVirtual{v, v}}
	}
	// In this order the blocks come out of the unpacking in theirs.
	counters := repeat(param("first")).plusBits(lanes{f64, make([]VecVirtual, 2)}.each(func(i int, v VecVirtual) {
		VPMOVZXBQ(constant(0x03010200+0x04040404*bits(i)), v)
	}))

	Label("group")
	draw := repeat(param("draw"))
	a, b, c, d := philoxRounds(counters, counters.right(32), draw, draw.right(32), keys)
	pair := func(low, high lanes) lanes {
		return low.binary(func(ops ...Op) { VPBLENDD(U8(0xaa), ops[0], ops[1], ops[2]) }, high.left(32))
	}
	front, back := pair(a, b), pair(c, d)
	for half, unpack := range []func(...Op){VPUNPCKLQDQ, VPUNPCKHQDQ} {
		for i, v := range front.binary(unpack, back).regs {
			VMOVUPS(v, Mem{Base: words, Disp: (2*i + half) * vector})
		}
	}
	for i, v := range counters.plusBits(bits(8)).regs {
		VMOVAPS(v, counters.regs[i])
	}
	ADDQ(U32(4*vector), words)
	DECQ(groups)
	JNZ(LabelRef("group"))
	VZEROUPPER()
	RET()
}

// philoxRounds returns the words of the blocks with the given counters. keys points to two for each round.
func philoxRounds(a, b, c, d lanes, keys Register) (_, _, _, _ lanes) {
	first, second := a.like(bits(0xd2511f53)), a.like(bits(0xcd9e8d57))
	for round := range 10 {
		key := func(i int) lanes {
			v := YMM()
			VBROADCASTSS(Mem{Base: keys, Disp: 8*round + 4*i}, v)
			return lanes{a.elem, slices.Repeat([]VecVirtual{v}, len(a.regs))}
		}
		p, q := a.binary(VPMULUDQ, first), c.binary(VPMULUDQ, second)
		a = b.xor(key(0)).xor(q.right(32))
		c = d.xor(key(1)).xor(p.right(32))
		b, d = q, p
	}
	return a, b, c, d
}
