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
		b *byte, bStride int, colIdx *int32, width int, alpha, beta float64, ahead int)`)
	ofGroup := pick(t, XMM, YMM)
	alpha, beta, readTail := ofGroup(), ofGroup(), rowTail().read
	t.broadcast(t.scalar("alpha"), alpha)
	t.broadcast(t.scalar("beta"), beta)
	e, whole := zeroed(), loadAnd("width", -vector)

	group := func(indices string, first Register, matrix string) []GPVirtual {
		idx, rows := load(indices), make([]GPVirtual, dotGroup)
		for i := range rows {
			rows[i] = cpu.row(Mem{Base: idx, Index: first, Scale: 4, Disp: 4 * i}, param(matrix), param(matrix+"Stride"))
		}
		return rows
	}

	cpu.label("group")
	later := load("ahead")
	cpu.jumpIf(later, eq, U8(0), "multiply")
	add(e, later)
	prefetchRows(group("colIdx", later, "b"))

	cpu.label("multiply")
	a, b := group("rowIdx", e, "a"), group("colIdx", e, "b")
	acc, offset := accumulators(YMM, dotGroup), zeroed()
	at := func(row Register) Mem { return Mem{Base: row, Index: offset, Scale: 1} }
	cpu.jumpIf(whole, eq, U8(0), "tail")
	cpu.label("vector")
	for i, sum := range acc {
		t.fma(at(b[i]), readWhole(at(a[i]))[0], sum)
	}
	add(U8(vector), offset)
	cpu.jumpIf(offset, ne, whole, "vector")

	cpu.label("tail")
	cpu.jumpIf(offset, eq, param("width"), "sum")
	var places []Mem
	for i := range acc {
		places = append(places, at(a[i]), at(b[i]))
	}
	tails := readTail(places...)
	for i, sum := range acc {
		t.fma(tails[2*i], tails[2*i+1], sum)
	}

	cpu.label("sum")
	sums := sumEach(t, acc)
	out := Mem{Base: load("out"), Index: e, Scale: t.size}
	t.mul(alpha, sums, sums)
	jumpIfZero("beta", "store")
	t.fma(out, beta, sums)
	cpu.label("store")
	cpu.copy(sums, out)
	add(U8(dotGroup), e)
	cpu.jumpIf(e, ne, param("n"), "group")
	cpu.ret()
}

func prefetchRows(rows []GPVirtual) {
	offset := load("width")
	sub(U8(1), offset)
	for _, row := range rows {
		cpu.prefetch(Mem{Base: row, Index: offset, Scale: 1}, 1)
	}
	offset = zeroed()
	cpu.label("prefetch")
	for _, row := range rows {
		cpu.prefetch(Mem{Base: row, Index: offset, Scale: 1}, 1)
	}
	add(U8(line), offset)
	cpu.jumpIf(offset, lt, param("width"), "prefetch")
}

// sumEach adds up each of four vectors, and spoils them.
func sumEach(t elem, v []VecVirtual) VecVirtual {
	t.do(opPairs)(v[1], v[0], v[0])
	t.do(opPairs)(v[3], v[2], v[2])
	if t == f64 {
		return cpu.join(t.foldHalves(opAdd, v[0]), t.foldHalves(opAdd, v[2]))
	}
	t.do(opPairs)(v[2], v[0], v[0])
	return t.foldHalves(opAdd, v[0])
}
