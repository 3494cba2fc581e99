package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// exp splits x into n·ln 2 + r, with |r| ≤ ln 2 / 2, and multiplies 2ⁿ by the
// Taylor series of eʳ, whose first term left out is a tenth of a rounding.
func exp() {
	const degree, ln2High = 7, 0x1.62ep-1 // n·ln2High is exact
	function("expF32", "func(x *byte, vectors int)")
	at, left := load("x"), load("vectors")
	least, most := splat(-126*math.Ln2+1e-5), splat(89)
	log2E, high, low := splat(math.Log2E), splat(ln2High), splat(math.Ln2-ln2High)
	one := splat(1)
	terms := []VecVirtual{one, one}
	for i, factorial := 2, 2.0; i <= degree; i, factorial = i+1, factorial*float64(i+1) {
		terms = append(terms, splat(1/factorial))
	}

	Label("next")
	r, n, sum, tiny := YMM(), YMM(), YMM(), YMM()
	VMINPS(Mem{Base: at}, most, r) // In this order, NaN stays.
	VCMPPS(U8(1), least, r, tiny)
	VANDNPS(r, tiny, r)
	VMULPS(r, log2E, n)
	VROUNDPS(U8(0), n, n)
	VFNMADD231PS(high, n, r)
	VFNMADD231PS(low, n, r)
	VMOVAPS(terms[degree], sum)
	for i := degree - 1; i >= 0; i-- {
		VFMADD213PS(terms[i], r, sum)
	}
	VCVTPS2DQ(n, n)
	VPSLLD(U8(23), n, n)
	VPADDD(one, n, n)
	VMULPS(n, sum, sum)
	VANDNPS(sum, tiny, sum)
	VMOVUPS(sum, Mem{Base: at})
	ADDQ(U8(vector), at)
	DECQ(left)
	JNZ(LabelRef("next"))
	VZEROUPPER()
	RET()
}

// splat returns a new vector of a float32 constant.
func splat(v float64) VecVirtual {
	bits, all := GP32(), YMM()
	MOVL(U32(math.Float32bits(float32(v))), bits)
	VMOVD(bits, all.AsX())
	VBROADCASTSS(all.AsX(), all)
	return all
}
