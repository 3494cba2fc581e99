package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A tile of 6 rows by 2 vectors takes 12 registers, which leaves two for b and
// two for a.
const (
	tileRows = 6
	panel    = 2 * vector
)

// gemm emits c = alpha·a·b + beta·c for 1 to tileRows rows of c, with k > 0.
// It walks along them a tile at a time. b is in panels of k rows, as pack
// leaves it; a is read where it lies. Rows that are missing from a tile repeat
// the last one, and are not stored.
//
// The first tile prefetches the row of a that is ahead bytes on, and each
// further tile the row after that.
func gemm(t elem) {
	function("gemm"+t.name, `func(c *byte, cStride, rows, width int, a *byte, aRowStride, aColStride int,
		b *byte, k int, mask *int32, alpha, beta float64, ahead int)`)
	k := gemmKernel{elem: t, alpha: t.scalar("alpha"), beta: t.scalar("beta")}
	k.a[0] = load("a")
	for i := 1; i < tileRows; i++ {
		k.a[i] = load("aRowStride")
		ADDQ(k.a[i-1], k.a[i])
		CMPQ(param("rows"), U8(i))
		CMOVQLE(k.a[i-1], k.a[i])
	}
	k.b, k.c, k.left, k.step = load("b"), load("c"), load("width"), load("aColStride")
	k.later = load("ahead")
	ADDQ(k.a[0], k.later)

	Label("next")
	CMPQ(k.left, U8(panel))
	JLT(LabelRef("edge"))
	k.tile("whole", 2, false)
	ADDQ(param("aRowStride"), k.later)
	ADDQ(U8(panel), k.c)
	SUBQ(U8(panel), k.left)
	JNZ(LabelRef("next"))
	JMP(LabelRef("done"))

	Label("edge")
	CMPQ(k.left, U8(vector))
	JLT(LabelRef("narrow"))
	JEQ(LabelRef("half"))
	k.tile("wide", 2, true)
	JMP(LabelRef("done"))
	Label("half")
	k.tile("half", 1, false)
	JMP(LabelRef("done"))
	Label("narrow")
	k.tile("narrow", 1, true)

	Label("done")
	VZEROUPPER()
	RET()
}

type gemmKernel struct {
	elem
	alpha, beta             Mem
	a                       [tileRows]GPVirtual
	b, c, left, step, later GPVirtual
}

// tile emits one tile of n vectors a row. With part set, the last is not whole.
func (k gemmKernel) tile(name string, n int, part bool) {
	row := GP64()
	MOVQ(k.c, row)
	for range tileRows {
		PREFETCHT0(Mem{Base: row})
		ADDQ(param("cStride"), row)
	}

	acc, offset, count := accumulators(YMM, tileRows*n), zeroed(), load("k")
	Label(name + "_k")
	PREFETCHT0(Mem{Base: k.later, Index: offset, Scale: 1})
	b := make([]VecVirtual, n)
	for j := range b {
		b[j] = YMM()
		VMOVUPS(Mem{Base: k.b, Disp: j * vector}, b[j])
	}
	for i, row := range k.a {
		a := YMM()
		k.broadcast(Mem{Base: row, Index: offset, Scale: 1}, a)
		for j := range b {
			k.fma(b[j], a, acc[i*n+j])
		}
	}
	ADDQ(U8(panel), k.b)
	ADDQ(k.step, offset)
	DECQ(count)
	JNZ(LabelRef(name + "_k"))
	k.store(name, acc, n, part)
}

func (k gemmKernel) store(name string, acc []VecVirtual, n int, part bool) {
	factor, row := YMM(), GP64()
	k.broadcast(k.alpha, factor)
	for _, sum := range acc {
		k.mul(factor, sum, sum)
	}
	// eachVector visits the part of the tile that c has, then goes to done.
	eachVector := func(done string, visit func(sum VecVirtual, c Mem, i int, part bool)) {
		MOVQ(k.c, row)
		for i := range tileRows {
			if i > 0 {
				CMPQ(param("rows"), U8(i))
				JEQ(LabelRef(done))
				ADDQ(param("cStride"), row)
			}
			for j := range n {
				visit(acc[i*n+j], Mem{Base: row, Disp: j * vector}, i, part && j == n-1)
			}
		}
		Label(done)
	}

	jumpIfZero("beta", name+"_store")
	k.broadcast(k.beta, factor)
	var mask VecVirtual
	if part {
		mask = loadMask()
	}
	eachVector(name+"_store", func(sum VecVirtual, c Mem, _ int, part bool) {
		if part {
			k.fma(loadMasked(c, mask), factor, sum)
		} else {
			k.fma(c, factor, sum)
		}
	})
	eachVector(name+"_stored", func(sum VecVirtual, c Mem, i int, part bool) {
		if part {
			storePart(sum, c, k.left, fmt.Sprint(name, i))
		} else {
			VMOVUPS(sum, c)
		}
	})
}

// pack emits the copy of k > 0 rows of src into panels of k rows each, the last
// of them padded with zeros. mask covers a panel: the width%panel bytes of that
// last one.
func pack() {
	function("packRows", "func(dst, src *byte, stride, k, width int, mask *int32)")
	dst, src, k, size := load("dst"), load("src"), load("k"), load("k")
	IMUL3Q(U8(panel), size, size)
	whole, masks := load("width"), load("mask")
	ANDQ(I8(-panel), whole)
	mask := []VecVirtual{YMM(), YMM()}
	for j, m := range mask {
		VMOVUPS(Mem{Base: masks, Disp: j * vector}, m)
	}

	Label("row")
	to, offset := GP64(), zeroed()
	from := Mem{Base: src, Index: offset, Scale: 1}
	MOVQ(dst, to)
	Label("panel")
	CMPQ(offset, whole)
	JEQ(LabelRef("tail"))
	for j := range mask {
		v := YMM()
		VMOVUPS(from.Offset(j*vector), v)
		VMOVUPS(v, Mem{Base: to, Disp: j * vector})
	}
	ADDQ(size, to)
	ADDQ(U8(panel), offset)
	JMP(LabelRef("panel"))

	Label("tail")
	CMPQ(offset, param("width"))
	JEQ(LabelRef("next"))
	for j, m := range mask {
		VMOVUPS(loadMasked(from.Offset(j*vector), m), Mem{Base: to, Disp: j * vector})
	}
	Label("next")
	ADDQ(param("stride"), src)
	ADDQ(U8(panel), dst)
	DECQ(k)
	JNZ(LabelRef("row"))
	VZEROUPPER()
	RET()
}
