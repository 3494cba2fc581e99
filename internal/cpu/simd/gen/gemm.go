package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A tile of 6 rows by 2 vectors takes 12 registers of AVX2, which leaves two for b and
// two for a. It takes 24 of NEON, which leaves two for b and one for each row of a.
const (
	tileRows = 6
	panel    = 2 * vector
)

// gemm emits c = alpha·a·b + beta·c for 1 to tileRows rows of c, with k > 0.
// It walks along them a tile at a time. b is in panels of k rows, as Pack
// leaves it; a is read where it lies. Rows that are missing from a tile repeat
// the last one, and are not stored.
//
// The first tile prefetches the row of a that is ahead bytes on, and each
// further tile the row after that.
func gemm(t elem) {
	function("gemm"+t.name, `func(c *byte, cStride, rows, width int, a *byte, aRowStride, aColStride int,
		b *byte, k int, alpha, beta float64, ahead int)`)
	k := gemmKernel{elem: t, alpha: t.scalar("alpha"), beta: t.scalar("beta")}
	k.a[0] = load("a")
	for i := 1; i < tileRows; i++ {
		k.a[i] = copyOf(k.a[i-1])
		missing := newLabel()
		cpu.jumpIf(param("rows"), le, U8(i), missing)
		add(param("aRowStride"), k.a[i])
		cpu.label(missing)
	}
	k.b, k.c, k.left, k.step = load("b"), load("c"), load("width"), load("aColStride")
	k.later = load("ahead")
	add(k.a[0], k.later)

	cpu.label("next")
	cpu.jumpIf(k.left, lt, U8(panel), "edge")
	k.tile("whole", 2, false)
	add(param("aRowStride"), k.later)
	add(U8(panel), k.c)
	sub(U8(panel), k.left)
	cpu.jumpIf(k.left, ne, U8(0), "next")
	cpu.jump("done")

	cpu.label("edge")
	cpu.jumpIf(k.left, lt, U8(vector), "narrow")
	cpu.jumpIf(k.left, eq, U8(vector), "half")
	k.tile("wide", 2, true)
	cpu.jump("done")
	cpu.label("half")
	k.tile("half", 1, false)
	cpu.jump("done")
	cpu.label("narrow")
	k.tile("narrow", 1, true)

	cpu.label("done")
	cpu.ret()
}

type gemmKernel struct {
	elem
	alpha, beta             Mem
	a                       [tileRows]GPVirtual
	b, c, left, step, later GPVirtual
}

// tile emits one tile of n vectors a row. With part set, the last is not whole.
func (k gemmKernel) tile(name string, n int, part bool) {
	row := copyOf(k.c)
	for range tileRows {
		cpu.prefetch(Mem{Base: row}, 1)
		add(param("cStride"), row)
	}

	acc, offset, count := accumulators(YMM, tileRows*n), zeroed(), load("k")
	if m, ok := cpu.(*neon); ok {
		k.alongRows(m, name, acc, offset, count)
	}
	cpu.label(name + "_k")
	cpu.prefetch(Mem{Base: k.later, Index: offset, Scale: 1}, 1)
	b := make([]VecVirtual, n)
	for j := range b {
		b[j] = YMM()
		cpu.copy(Mem{Base: k.b, Disp: j * vector}, b[j])
	}
	for i, row := range k.a {
		a := YMM()
		k.do(opFactor)(Mem{Base: row, Index: offset, Scale: 1}, a)
		for j := range b {
			k.fma(b[j], a, acc[i*n+j])
		}
	}
	add(U8(panel), k.b)
	add(k.step, offset)
	cpu.repeat(count, name+"_k")
	cpu.label(name + "_summed")
	k.store(name, acc, n, part)
}

// alongRows takes most of the steps of a tile if the rows of a are contiguous. NEON
// multiplies by any element of a register, so one load of a row serves several steps.
func (k gemmKernel) alongRows(m *neon, name string, acc []VecVirtual, offset, count GPVirtual) {
	n, steps := len(acc)/tileRows, neonBytes/int(k.size)
	cpu.jumpIf(k.step, ne, U8(k.size), name+"_k")
	cpu.jumpIf(count, lt, U8(steps), name+"_k")
	cpu.label(name + "_along")
	cpu.prefetch(Mem{Base: k.later, Index: offset, Scale: 1}, 1)
	var a [tileRows][]VecVirtual
	for i, row := range k.a {
		a[i] = m.factors(k.elem, Mem{Base: row, Index: offset, Scale: 1}, steps)
	}
	for p := range steps {
		for j := range n {
			b := readWhole(Mem{Base: k.b, Disp: p*panel + j*vector})[0]
			for i := range a {
				k.fma(b, a[i][p], acc[i*n+j])
			}
		}
	}
	add(U32(steps*panel), k.b)
	add(U8(neonBytes), offset)
	sub(U8(steps), count)
	cpu.jumpIf(count, ge, U8(steps), name+"_along")
	cpu.jumpIf(count, eq, U8(0), name+"_summed")
}

func (k gemmKernel) store(name string, acc []VecVirtual, n int, part bool) {
	factor := YMM()
	k.broadcast(k.alpha, factor)
	for _, sum := range acc {
		k.mul(factor, sum, sum)
	}
	// eachVector visits the part of the tile that c has, then goes to done.
	eachVector := func(done string, visit func(sum VecVirtual, c Mem, part bool)) {
		row := copyOf(k.c)
		for i := range tileRows {
			if i > 0 {
				cpu.jumpIf(param("rows"), eq, U8(i), done)
				add(param("cStride"), row)
			}
			for j := range n {
				visit(acc[i*n+j], Mem{Base: row, Disp: j * vector}, part && j == n-1)
			}
		}
		cpu.label(done)
	}

	jumpIfZero("beta", name+"_store")
	k.broadcast(k.beta, factor)
	var readTail reader
	if part {
		readTail = rowTail().read
	}
	eachVector(name+"_store", func(sum VecVirtual, c Mem, part bool) {
		if part {
			k.fma(readTail(c)[0], factor, sum)
		} else {
			k.fma(c, factor, sum)
		}
	})
	eachVector(name+"_stored", func(sum VecVirtual, c Mem, part bool) {
		if part {
			cpu.storePart(sum, c, k.left)
		} else {
			cpu.copy(sum, c)
		}
	})
}
