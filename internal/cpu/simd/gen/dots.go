package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const dotGroup = 4

// dots emits out[e] = alpha·dot(a[rowIdx[e]], b[colIdx[e]]) + beta·out[e] for
// e < n, a positive multiple of dotGroup. The products of a group hide each
// other's latency and share one horizontal sum.
//
// A group prefetches the rows of b for the group that is ahead entries on,
// unless ahead is 0.
func dots(t elem) {
	function("dots"+t.name, `func(out *byte, n int, a *byte, aStride int, rowIdx *int32,
		b *byte, bStride int, colIdx *int32, width int, mask *int32, alpha, beta float64, ahead int)`)
	alpha, beta, mask := YMM(), YMM(), loadMask()
	t.broadcast(t.scalar("alpha"), alpha)
	t.broadcast(t.scalar("beta"), beta)
	e, whole := zeroed(), load("width")
	ANDQ(I8(-vector), whole)

	group := func(indices string, first Register, matrix string) []GPVirtual {
		idx, rows := load(indices), make([]GPVirtual, dotGroup)
		for i := range rows {
			rows[i] = rowOf(Mem{Base: idx, Index: first, Scale: 4, Disp: 4 * i}, param(matrix), param(matrix+"Stride"))
		}
		return rows
	}

	Label("group")
	later := load("ahead")
	TESTQ(later, later)
	JZ(LabelRef("multiply"))
	ADDQ(e, later)
	prefetchRows(group("colIdx", later, "b"))

	Label("multiply")
	a, b := group("rowIdx", e, "a"), group("colIdx", e, "b")
	acc, offset := accumulators(YMM, dotGroup), zeroed()
	at := func(row Register) Mem { return Mem{Base: row, Index: offset, Scale: 1} }
	TESTQ(whole, whole)
	JZ(LabelRef("tail"))
	Label("vector")
	for i, sum := range acc {
		v := YMM()
		VMOVUPS(at(a[i]), v)
		t.fma(at(b[i]), v, sum)
	}
	ADDQ(U8(vector), offset)
	CMPQ(offset, whole)
	JNE(LabelRef("vector"))

	Label("tail")
	CMPQ(offset, param("width"))
	JEQ(LabelRef("sum"))
	for i, sum := range acc {
		t.fma(loadMasked(at(a[i]), mask), loadMasked(at(b[i]), mask), sum)
	}

	Label("sum")
	sums, fit := sumEach(t, acc)
	out := Mem{Base: load("out"), Index: e, Scale: t.size}
	t.mul(fit(alpha), fit(sums), fit(sums))
	jumpIfZero("beta", "store")
	t.fma(out, fit(beta), fit(sums))
	Label("store")
	VMOVUPS(fit(sums), out)
	ADDQ(U8(dotGroup), e)
	CMPQ(e, param("n"))
	JNE(LabelRef("group"))
	VZEROUPPER()
	RET()
}

func prefetchRows(rows []GPVirtual) {
	offset := load("width")
	DECQ(offset)
	for _, row := range rows {
		PREFETCHT0(Mem{Base: row, Index: offset, Scale: 1})
	}
	XORL(offset.As32(), offset.As32())
	Label("prefetch")
	for _, row := range rows {
		PREFETCHT0(Mem{Base: row, Index: offset, Scale: 1})
	}
	ADDQ(U8(line), offset)
	CMPQ(offset, param("width"))
	JLT(LabelRef("prefetch"))
}

// sumEach adds up each of four vectors. fit narrows a register to the size of
// the four sums.
func sumEach(t elem, v []VecVirtual) (sums VecVirtual, fit func(Vec) Register) {
	if t.size == 4 {
		VHADDPS(v[1], v[0], v[0])
		VHADDPS(v[3], v[2], v[2])
		VHADDPS(v[2], v[0], v[0])
		VEXTRACTF128(U8(1), v[0], v[1].AsX())
		t.add(v[1].AsX(), v[0].AsX(), v[0].AsX())
		return v[0], Vec.AsX
	}
	VHADDPD(v[1], v[0], v[0])
	VHADDPD(v[3], v[2], v[2])
	VPERM2F128(U8(0x21), v[2], v[0], v[1])
	VBLENDPD(U8(0b1100), v[2], v[0], v[0])
	t.add(v[1], v[0], v[0])
	return v[0], Vec.AsY
}
