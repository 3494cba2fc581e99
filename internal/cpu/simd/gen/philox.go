package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// philox emits groups > 0 groups of eight blocks, whose counters start at those given and go up by eight.
func philox() {
	function("philoxBlocks", "func(words *uint32, groups int, counters *[8]uint64, draw *uint64, keys *[10][2]uint32)")
	words, groups, first, keys := load("words"), load("groups"), Mem{Base: load("counters")}, load("keys")
	counters := lanes{f64, readWhole(first, first.Offset(vector))}

	cpu.label("group")
	a, b := cpu.words(counters)
	draw := Mem{Base: load("draw")}
	for i, v := range cpu.blocks(philoxRounds(a, b, a.word(draw), a.word(draw.Offset(4)), keys)) {
		cpu.copy(v, Mem{Base: words, Disp: i * vector})
	}
	eight := counters.like(bits(8))
	for i, v := range counters.regs {
		f64.do(opAddBits)(eight.regs[i], v, v)
	}
	add(U32(4*vector), words)
	cpu.repeat(groups, "group")
	cpu.ret()
}

// philoxRounds returns the words of the blocks with the given counters. keys points to two for each round.
func philoxRounds(a, b, c, d lanes, keys Register) (_, _, _, _ lanes) {
	first, second := a.like(bits(0xd2511f53)), a.like(bits(0xcd9e8d57))
	for round := range 10 {
		key := Mem{Base: keys, Disp: 8 * round}
		mix := func(x, factor, y lanes, key Mem) (mixed, low lanes) {
			y = y.xor(y.word(key))
			high, low := cpu.product(x, factor)
			return y.xor(high), low
		}
		nextC, nextD := mix(a, first, d, key.Offset(4))
		a, b = mix(c, second, b, key)
		c, d = nextC, nextD
	}
	return a, b, c, d
}

// word returns a word of memory in as many lanes as x has.
func (x lanes) word(src Mem) lanes {
	v := YMM()
	f32.broadcast(src, v)
	return lanes{x.elem, slices.Repeat([]VecVirtual{v}, len(x.regs))}
}

// A wordMachine has unsigned words of 32 bits, in the lanes that suit its multiplication.
type wordMachine interface {
	// words splits each integer of 64 bits.
	words(x lanes) (low, high lanes)
	// spread takes the words of a vector of 32-bit lanes, and collect puts them back.
	spread(x lanes) lanes
	collect(x lanes) lanes
	product(x, y lanes) (high, low lanes)
	// blocks returns vectors with a, b, c and d of the first integer, then those of the second, and so on.
	blocks(a, b, c, d lanes) []VecVirtual
}

// AVX2 gives a word a lane of 64 bits, whose upper half the products ignore. In this order the
// blocks come out of the unpacking in theirs.
func (avx2) words(x lanes) (low, high lanes) {
	low = x.each(func(i int, v VecVirtual) { VPERMQ(U8(0b11_01_10_00), x.regs[i], v) })
	return low, low.right(32)
}

func (avx2) product(x, y lanes) (high, low lanes) {
	low = x.each(func(i int, v VecVirtual) { VPMULUDQ(y.regs[i], x.regs[i], v) })
	return low.right(32), low
}

func (avx2) blocks(a, b, c, d lanes) (blocks []VecVirtual) {
	b, d = b.left(32), d.left(32)
	for i := range a.regs {
		front, back, first, second := YMM(), YMM(), YMM(), YMM()
		VPBLENDD(U8(0xaa), b.regs[i], a.regs[i], front)
		VPBLENDD(U8(0xaa), d.regs[i], c.regs[i], back)
		VPUNPCKLQDQ(back, front, first)
		VPUNPCKHQDQ(back, front, second)
		blocks = append(blocks, first, second)
	}
	return blocks
}

// NEON gives a word a lane of 32 bits.
func (m *neon) words(x lanes) (low, high lanes) {
	low, high = lanes{elem: f32}, lanes{elem: f32}
	for pair := range slices.Chunk(x.regs, 2) {
		even, odd := YMM(), YMM()
		for i, v := range pair {
			from := m.halves(v)
			m.Emit("VUZP1 V%v.S4, V%v.S4, V%v.S4", from[1], from[0], m.halves(even)[i])
			m.Emit("VUZP2 V%v.S4, V%v.S4, V%v.S4", from[1], from[0], m.halves(odd)[i])
		}
		low.regs, high.regs = append(low.regs, even), append(high.regs, odd)
	}
	return low, high
}

func (m *neon) product(x, y lanes) (high, low lanes) {
	products := lanes{elem: f64}
	for i, v := range x.regs {
		for j, h := range m.halves(v) {
			p, factor := YMM(), m.halves(y.regs[i])[j]
			m.Word(0x2ea0c000, "umull v%v.2d, v%v.2s, v%v.2s", m.halves(p)[0], h, factor)
			m.Word(0x2ea0c000|upper, "umull2 v%v.2d, v%v.4s, v%v.4s", m.halves(p)[1], h, factor)
			products.regs = append(products.regs, p)
		}
	}
	low, high = m.words(products)
	return high, low
}

func (m *neon) blocks(a, b, c, d lanes) (blocks []VecVirtual) {
	zip := func(shape string, x, y VecVirtual, half int) VecVirtual {
		v := YMM()
		for i, h := range m.halves(v) {
			m.Emit("VZIP%d V%v.%s, V%v.%s, V%v.%s", i+1, m.halves(y)[half], shape, m.halves(x)[half], shape, h, shape)
		}
		return v
	}
	for i := range a.regs {
		for half := range 2 {
			front, back := zip("S4", a.regs[i], b.regs[i], half), zip("S4", c.regs[i], d.regs[i], half)
			blocks = append(blocks, zip("D2", front, back, 0), zip("D2", front, back, 1))
		}
	}
	return blocks
}
