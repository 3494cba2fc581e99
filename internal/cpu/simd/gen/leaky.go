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
	e, whole         GPVirtual
	readTail         reader
	zero, one, slope VecVirtual
}

func newLeakyPairs(t elem, name, params string) leakyPairs {
	function(name+t.name, "func("+params+`, n int, a *byte, aStride int, rowIdx *int32,
		b *byte, bStride int, colIdx *int32, w *byte, width int, one, slope float64, ahead int)`)
	l := leakyPairs{t, zeroed(), loadAnd("width", -vector), rowTail().read, accumulators(YMM, 1)[0], YMM(), YMM()}
	t.broadcast(t.scalar("one"), l.one)
	t.broadcast(t.scalar("slope"), l.slope)
	cpu.label("entry")
	later := load("ahead")
	add(l.e, later)
	prefetchRows([]GPVirtual{l.row("colIdx", later, "b")})
	return l
}

func (l leakyPairs) row(indices string, e Register, matrix string) GPVirtual {
	return cpu.row(Mem{Base: load(indices), Index: e, Scale: 4}, param(matrix), param(matrix+"Stride"))
}

// piece is a vector of the rows of an entry.
type piece struct {
	z, derivative VecVirtual
	offset        GPVirtual
	last          bool // whether it is less than a vector
	reader
}

func (p piece) at(row Register) Mem { return Mem{Base: row, Index: p.offset, Scale: 1} }

// read gives zeros past the row's end.
func (p piece) read(row Register) VecVirtual { return p.reader(p.at(row))[0] }

// each emits body for the whole vectors of an entry, and again for the rest.
func (l leakyPairs) each(body func(piece)) {
	a, b, p := l.row("rowIdx", l.e, "a"), l.row("colIdx", l.e, "b"), piece{offset: zeroed(), reader: readWhole}
	emit := func() {
		terms, positive := p.reader(p.at(a), p.at(b)), YMM()
		p.z, p.derivative = terms[0], YMM()
		l.add(terms[1], p.z, p.z)
		l.do(opCompare)(U8(less), p.z, l.zero, positive)
		l.do(opSelect)(positive, l.one, l.slope, p.derivative)
		body(p)
	}
	cpu.jumpIf(l.whole, eq, U8(0), "tail")
	cpu.label("vector")
	emit()
	add(U8(vector), p.offset)
	cpu.jumpIf(p.offset, ne, l.whole, "vector")
	cpu.label("tail")
	cpu.jumpIf(p.offset, eq, param("width"), "done")
	p.last, p.reader = true, l.readTail
	emit()
	cpu.label("done")
}

func (l leakyPairs) end() {
	add(U8(1), l.e)
	cpu.jumpIf(l.e, ne, param("n"), "entry")
	cpu.ret()
}

// leakyDots emits out[e] = dot(w, LeakyReLU(z)).
func leakyDots(t elem) {
	l := newLeakyPairs(t, "leakyDots", "out *byte")
	w, sum := load("w"), accumulators(YMM, 1)[0]
	l.each(func(p piece) {
		t.mul(p.derivative, p.z, p.z)
		t.fma(p.read(w), p.z, sum)
	})
	cpu.copy(t.fold(opAdd, sum), Mem{Base: load("out"), Index: l.e, Scale: t.size})
	l.end()
}

// leakySums emits y[rowIdx[e]] += grads[e]·LeakyReLU′(z)∘w, with z for a nil w.
func leakySums(t elem) {
	l := newLeakyPairs(t, "leakySums", "y *byte, yStride int, grads *byte")
	y, w, g := l.row("rowIdx", l.e, "y"), load("w"), YMM()
	t.broadcast(Mem{Base: load("grads"), Index: l.e, Scale: t.size}, g)
	l.each(func(p piece) {
		scale := map[bool]string{false: "scale", true: "scale_tail"}[p.last]
		cpu.jumpIf(w, eq, U8(0), scale)
		cpu.copy(p.read(w), p.z)
		cpu.label(scale)
		t.mul(p.derivative, p.z, p.z)
		sum, to := p.read(y), p.at(y)
		if t.fma(g, p.z, sum); p.last {
			cpu.storePart(sum, to, load("width"))
		} else {
			cpu.copy(sum, to)
		}
	})
	l.end()
}
