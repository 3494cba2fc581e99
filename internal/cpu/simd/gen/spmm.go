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
	ymm = registers{"v", vector, 12, YMM}
	zmm = registers{"z", line, 16, ZMM}
)

// spmm emits y = alpha·a·x + beta·y for rows > 0 rows that fit the registers: those
// of AVX-512 if wide is set, and then a row has a whole vector. A row of y is summed
// in them and stored once, by a loop made for its number of vectors.
//
// The last vector ends where the row does, overlapping the one before, so only
// a row shorter than one vector needs a mask, or on NEON, which has none, smaller
// registers. Each entry prefetches the row of
// x for the entry that is ahead places on, unless ahead is 0. values points at
// the first entry's value, and moves by valueStep. With stream set, y must be
// aligned, and amd64 writes it past the cache.
func spmm(t elem) {
	function("spmm"+t.name, `func(y *byte, yStride int, rowPtr *int32, rows int, colIdx *int32,
		values *byte, valueStep int, x *byte, xStride, width int,
		alpha, beta float64, ahead int, stream, wide bool)`)
	k := spmmKernel{
		elem: t, alpha: t.scalar("alpha"), beta: t.scalar("beta"),
		y: load("y"), rowPtr: load("rowPtr"), rows: load("rows"), colIdx: load("colIdx"),
		values: load("values"), x: load("x"), xStride: load("xStride"),
		width: load("width"), ahead: load("ahead"),
	}
	k.entry = cpu.row(Mem{Base: k.rowPtr}, k.colIdx, U8(4))

	if onAMD64 {
		CMPB(param("wide"), U8(0))
		JNE(LabelRef("wide"))
	}
	cpu.jumpIf(k.width, lt, U32(vector), "part")
	k.loops(ymm)
	cpu.label("part")
	if onAMD64 {
		k.loop("part", ymm, 1, rowTail().read)
		Label("wide")
		k.loops(zmm)
		return
	}
	small := func(bytes, most int) registers {
		return registers{fmt.Sprint("bytes", bytes, "_"), bytes, most, func() VecVirtual { return lowest{XMM(), uint(bytes)} }}
	}
	for bytes := neonBytes; bytes > int(t.size); bytes /= 2 {
		narrower := newLabel()
		cpu.jumpIf(k.width, lt, U8(bytes), narrower)
		k.loops(small(bytes, 2))
		cpu.label(narrower)
	}
	k.loops(small(int(t.size), 1))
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
		cpu.jumpIf(k.width, le, U32(n*r.bytes), fmt.Sprint(r.name, n))
	}
	for n := r.most; n > 0; n-- {
		cpu.label(fmt.Sprint(r.name, n))
		k.loop(fmt.Sprint(r.name, n), r, n, nil)
	}
}

// loop emits the whole product for rows of n vectors, or of a part of one.
func (k spmmKernel) loop(name string, r registers, n int, part reader) {
	at := func(row Register, i int) Mem {
		if i < n-1 || n == 1 {
			return Mem{Base: row, Disp: i * r.bytes}
		}
		return Mem{Base: row, Index: k.width, Scale: 1, Disp: -r.bytes}
	}
	addRow := func(acc []VecVirtual, factor Mem, row Register) {
		f := r.new()
		k.do(opFactor)(factor, f)
		for i, sum := range acc {
			if part != nil {
				k.fma(part(at(row, i))[0], f, sum)
			} else {
				k.fma(at(row, i), f, sum)
			}
		}
	}

	cpu.label(name + "_row")
	acc := accumulators(r.new, n)
	end := cpu.row(Mem{Base: k.rowPtr, Disp: 4}, k.colIdx, U8(4))
	cpu.jumpIf(k.entry, eq, end, name+"_beta")

	cpu.label(name + "_entry")
	k.prefetch(name, n*r.bytes)
	addRow(acc, Mem{Base: k.values}, cpu.row(Mem{Base: k.entry}, k.x, k.xStride))
	add(param("valueStep"), k.values)
	add(U8(4), k.entry)
	cpu.jumpIf(k.entry, ne, end, name+"_entry")

	alpha := r.new()
	k.broadcast(k.alpha, alpha)
	for _, sum := range acc {
		k.mul(alpha, sum, sum)
	}
	cpu.label(name + "_beta")
	jumpIfZero("beta", name+"_store")
	addRow(acc, k.beta, k.y)

	cpu.label(name + "_store")
	if part != nil {
		cpu.storePart(acc[0], Mem{Base: k.y}, k.width)
	} else {
		if onAMD64 {
			CMPB(param("stream"), U8(0))
			JEQ(LabelRef(name + "_cached"))
			for i, sum := range acc {
				VMOVNTPS(sum, at(k.y, i))
			}
			JMP(LabelRef(name + "_next"))
			Label(name + "_cached")
		}
		for i, sum := range acc {
			cpu.copy(sum, at(k.y, i))
		}
		cpu.label(name + "_next")
	}
	add(param("yStride"), k.y)
	add(U8(4), k.rowPtr)
	cpu.repeat(k.rows, name+"_row")
	if onAMD64 {
		SFENCE()
	}
	cpu.ret()
}

func (k spmmKernel) prefetch(name string, bytes int) {
	cpu.jumpIf(k.ahead, eq, U8(0), name+"_add")
	row := cpu.row(Mem{Base: k.entry, Index: k.ahead, Scale: 4}, k.x, k.xStride)
	for offset := 0; offset < bytes; offset += line {
		cpu.prefetch(Mem{Base: row, Disp: offset}, 1)
	}
	cpu.prefetch(Mem{Base: row, Index: k.width, Scale: 1, Disp: -1}, 1)
	cpu.label(name + "_add")
}
