package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// leakyPairs is a loop over n > 0 entries, and over the vectors of
// z = a[rowIdx[e]] + b[colIdx[e]] for each. An entry prefetches the row of b that
// is ahead entries on.
type leakyPairs struct {
	elem
	e, whole               GPVirtual
	mask, zero, one, slope VecVirtual
}

func newLeakyPairs(t elem, name, params string) leakyPairs {
	function(name+t.name, "func("+params+`, n int, a *byte, aStride int, rowIdx *int32,
		b *byte, bStride int, colIdx *int32, w *byte, width int, mask *int32, one, slope float64, ahead int)`)
	l := leakyPairs{t, zeroed(), load("width"), loadMask(), accumulators(YMM, 1)[0], YMM(), YMM()}
	ANDQ(I8(-vector), l.whole)
	t.broadcast(t.scalar("one"), l.one)
	t.broadcast(t.scalar("slope"), l.slope)
	Label("entry")
	later := load("ahead")
	ADDQ(l.e, later)
	prefetchRows([]GPVirtual{l.row("colIdx", later, "b")})
	return l
}

func (l leakyPairs) row(indices string, e Register, matrix string) GPVirtual {
	return rowOf(Mem{Base: load(indices), Index: e, Scale: 4}, param(matrix), param(matrix+"Stride"))
}

// piece is a vector of the rows of an entry.
type piece struct {
	z, derivative VecVirtual
	offset        Register
	read          func(row Register) VecVirtual // gives zeros past the row's end
	last          bool                          // whether it is less than a vector
}

// each emits body for the whole vectors of an entry, and again for the rest.
func (l leakyPairs) each(body func(piece)) {
	a, b, p := l.row("rowIdx", l.e, "a"), l.row("colIdx", l.e, "b"), piece{offset: zeroed()}
	p.read = func(row Register) VecVirtual {
		at, v := Mem{Base: row, Index: p.offset, Scale: 1}, YMM()
		if p.last {
			return loadMasked(at, l.mask)
		}
		VMOVUPS(at, v)
		return v
	}
	emit := func() {
		p.z, p.derivative = p.read(a), YMM()
		l.add(p.read(b), p.z, p.z)
		if l.size == 4 {
			VCMPPS(U8(1), p.z, l.zero, p.derivative)
		} else {
			VCMPPD(U8(1), p.z, l.zero, p.derivative)
		}
		VBLENDVPS(p.derivative, l.one, l.slope, p.derivative)
		body(p)
	}
	TESTQ(l.whole, l.whole)
	JZ(LabelRef("tail"))
	Label("vector")
	emit()
	ADDQ(U8(vector), p.offset)
	CMPQ(p.offset, l.whole)
	JNE(LabelRef("vector"))
	Label("tail")
	CMPQ(p.offset, param("width"))
	JEQ(LabelRef("done"))
	p.last = true
	emit()
	Label("done")
}

func (l leakyPairs) end() {
	INCQ(l.e)
	CMPQ(l.e, param("n"))
	JNE(LabelRef("entry"))
	VZEROUPPER()
	RET()
}

// leakyDots emits out[e] = dot(w, LeakyReLU(z)).
func leakyDots(t elem) {
	l := newLeakyPairs(t, "leakyDots", "out *byte")
	w, sum := load("w"), accumulators(YMM, 1)[0]
	l.each(func(p piece) {
		t.mul(p.derivative, p.z, p.z)
		t.fma(p.read(w), p.z, sum)
	})
	out, high := Mem{Base: load("out"), Index: l.e, Scale: t.size}, XMM()
	VEXTRACTF128(U8(1), sum, high)
	t.add(high, sum.AsX(), high)
	if t.size == 4 {
		VHADDPS(high, high, high)
		VHADDPS(high, high, high)
		VMOVSS(high, out)
	} else {
		VHADDPD(high, high, high)
		VMOVSD(high, out)
	}
	l.end()
}

// leakySums emits y[rowIdx[e]] += grads[e]·LeakyReLU′(z)∘w, with z for a nil w.
func leakySums(t elem) {
	l := newLeakyPairs(t, "leakySums", "y *byte, yStride int, grads *byte")
	y, w, g := l.row("rowIdx", l.e, "y"), load("w"), YMM()
	t.broadcast(Mem{Base: load("grads"), Index: l.e, Scale: t.size}, g)
	l.each(func(p piece) {
		add := map[bool]string{false: "add", true: "add_tail"}[p.last]
		TESTQ(w, w)
		JZ(LabelRef(add))
		VMOVAPS(p.read(w), p.z)
		Label(add)
		t.mul(p.derivative, p.z, p.z)
		sum, to := p.read(y), Mem{Base: y, Index: p.offset, Scale: 1}
		if t.fma(g, p.z, sum); p.last {
			storePart(sum, to, load("width"), "store")
		} else {
			VMOVUPS(sum, to)
		}
	})
	l.end()
}
