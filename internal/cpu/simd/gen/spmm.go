package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// registers are the vectors that a row of y can be summed in.
type registers struct {
	name        string
	bytes, most int
	new         func() VecVirtual
}

var (
	avx2   = registers{"v", vector, 12, YMM}
	avx512 = registers{"z", line, 16, ZMM}
)

// spmm emits y = alpha·a·x + beta·y for rows > 0 rows that fit the registers: those
// of AVX-512 if wide is set, and then a row has a whole vector. A row of y is summed
// in them and stored once, by a loop made for its number of vectors.
//
// The last vector ends where the row does, overlapping the one before, so only
// a row shorter than one vector needs a mask. Each entry prefetches the row of
// x for the entry that is ahead places on, unless ahead is 0. values points at
// the first entry's value, and moves by valueStep. With stream set, y must be
// aligned, and is written past the cache.
func spmm(t elem) {
	function("spmm"+t.name, `func(y *byte, yStride int, rowPtr *int32, rows int, colIdx *int32,
		values *byte, valueStep int, x *byte, xStride, width int, mask *int32,
		alpha, beta float64, ahead int, stream, wide bool)`)
	k := spmmKernel{
		elem: t, alpha: t.scalar("alpha"), beta: t.scalar("beta"),
		y: load("y"), rowPtr: load("rowPtr"), rows: load("rows"), colIdx: load("colIdx"),
		values: load("values"), x: load("x"), xStride: load("xStride"),
		width: load("width"), ahead: load("ahead"), entry: GP64(),
	}
	MOVLQSX(Mem{Base: k.rowPtr}, k.entry)
	LEAQ(Mem{Base: k.colIdx, Index: k.entry, Scale: 4}, k.entry)

	CMPB(param("wide"), U8(0))
	JNE(LabelRef("wide"))
	CMPQ(k.width, U32(vector))
	JLT(LabelRef("part"))
	k.loops(avx2)
	Label("part")
	k.loop("part", avx2, 1, loadMask())
	Label("wide")
	k.loops(avx512)
}

type spmmKernel struct {
	elem
	alpha, beta                     Mem
	y, rowPtr, rows, colIdx, values GPVirtual
	x, xStride, width, ahead, entry GPVirtual
}

// loops emits a loop for each number of vectors, and the choice among them.
func (k spmmKernel) loops(r registers) {
	for n := 1; n < r.most; n++ {
		CMPQ(k.width, U32(n*r.bytes))
		JLE(LabelRef(fmt.Sprint(r.name, n)))
	}
	for n := r.most; n > 0; n-- {
		Label(fmt.Sprint(r.name, n))
		k.loop(fmt.Sprint(r.name, n), r, n, nil)
	}
}

// loop emits the whole product for rows of n vectors, or of a masked one.
func (k spmmKernel) loop(name string, r registers, n int, mask VecVirtual) {
	at := func(row Register, i int) Mem {
		if i < n-1 || n == 1 {
			return Mem{Base: row, Disp: i * r.bytes}
		}
		return Mem{Base: row, Index: k.width, Scale: 1, Disp: -r.bytes}
	}
	addRow := func(acc []VecVirtual, factor Mem, row Register) {
		f := r.new()
		k.broadcast(factor, f)
		for i, sum := range acc {
			if mask != nil {
				k.fma(loadMasked(at(row, i), mask), f, sum)
			} else {
				k.fma(at(row, i), f, sum)
			}
		}
	}

	Label(name + "_row")
	acc := accumulators(r.new, n)
	end := GP64()
	MOVLQSX(Mem{Base: k.rowPtr, Disp: 4}, end)
	LEAQ(Mem{Base: k.colIdx, Index: end, Scale: 4}, end)
	CMPQ(k.entry, end)
	JEQ(LabelRef(name + "_beta"))

	Label(name + "_entry")
	k.prefetch(name, n*r.bytes)
	addRow(acc, Mem{Base: k.values}, rowOf(Mem{Base: k.entry}, k.x, k.xStride))
	ADDQ(param("valueStep"), k.values)
	ADDQ(U8(4), k.entry)
	CMPQ(k.entry, end)
	JNE(LabelRef(name + "_entry"))

	alpha := r.new()
	k.broadcast(k.alpha, alpha)
	for _, sum := range acc {
		k.mul(alpha, sum, sum)
	}
	Label(name + "_beta")
	jumpIfZero("beta", name+"_store")
	addRow(acc, k.beta, k.y)

	Label(name + "_store")
	if mask != nil {
		storePart(acc[0], Mem{Base: k.y}, k.width, name)
	} else {
		CMPB(param("stream"), U8(0))
		JEQ(LabelRef(name + "_cached"))
		for i, sum := range acc {
			VMOVNTPS(sum, at(k.y, i))
		}
		JMP(LabelRef(name + "_next"))
		Label(name + "_cached")
		for i, sum := range acc {
			VMOVUPS(sum, at(k.y, i))
		}
		Label(name + "_next")
	}
	ADDQ(param("yStride"), k.y)
	ADDQ(U8(4), k.rowPtr)
	DECQ(k.rows)
	JNZ(LabelRef(name + "_row"))
	SFENCE()
	VZEROUPPER()
	RET()
}

func (k spmmKernel) prefetch(name string, bytes int) {
	TESTQ(k.ahead, k.ahead)
	JZ(LabelRef(name + "_add"))
	row := rowOf(Mem{Base: k.entry, Index: k.ahead, Scale: 4}, k.x, k.xStride)
	for offset := 0; offset < bytes; offset += line {
		PREFETCHT0(Mem{Base: row, Disp: offset})
	}
	PREFETCHT0(Mem{Base: row, Index: k.width, Scale: 1, Disp: -1})
	Label(name + "_add")
}
