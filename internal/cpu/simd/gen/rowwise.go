package main

import (
	"fmt"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// place is what an operand of a row-wise loop has a number for.
type place int

const (
	perElement place = iota
	perRow
	perColumn
	uniform // a list of numbers, each of which stands for all elements
	rowSum
	columnSum
)

// rowLoop is a loop over a matrix of rows > 0 rows of width > 0 bytes, without gaps.
type rowLoop struct {
	elem
	name            string // starts its labels
	places          []place
	bases           []GPVirtual
	row, column, at GPVirtual // an index, and the bytes from the start of the row and of the matrix
	tail            part
	sums            map[int][]VecVirtual

	// These describe the part of a row that is in hand.
	vectors int
	part    bool
	label   string
}

// rowFormula is the places of a loop's operands, and what it does for each element.
type rowFormula struct {
	places []place
	body   func(*rowLoop)
}

// rowwise emits a loop for each formula, and the choice among them by number. They share a
// function because Go would move operands to the heap for a call through a table. A loop goes
// down strips of columns if it sums those, and else along the rows.
func rowwise(name string, t elem, formulas []rowFormula) {
	function(name+t.name, "func(loop int, operands *[8]*byte, rows, width int)")
	number := load("loop")
	for i := range formulas {
		cpu.jumpIf(number, eq, U8(i), fmt.Sprint("loop", i))
	}
	for i, f := range formulas {
		cpu.label(fmt.Sprint("loop", i))
		l := &rowLoop{elem: t, name: fmt.Sprint("loop", i, "_"), places: f.places, row: zeroed(), column: zeroed(), at: zeroed(), tail: rowTail()}
		operands := load("operands")
		for j := range f.places {
			l.bases = append(l.bases, copyOf(Mem{Base: operands, Disp: 8 * j}))
		}
		if slices.Contains(f.places, columnSum) {
			l.strips(func() { l.down(f.body) })
		} else {
			l.along(f.body)
		}
		cpu.ret()
	}
}

// strips emits visit for pairs of vectors of a row, for one more, and for the rest.
func (l *rowLoop) strips(visit func()) {
	for _, l.vectors = range []int{2, 1} {
		l.part, l.label = false, fmt.Sprint(l.name, l.vectors)
		cpu.label(l.label)
		cpu.jumpIf(cpu.address(Mem{Base: l.column, Disp: l.vectors * vector}), gt, param("width"), l.label+"_done")
		visit()
		add(U8(l.vectors*vector), l.column)
		add(U8(l.vectors*vector), l.at)
		cpu.jump(l.label)
		cpu.label(l.label + "_done")
	}
	l.part, l.label = true, l.name+"part"
	cpu.jumpIf(l.column, eq, param("width"), l.label+"_done")
	visit()
	cpu.label(l.label + "_done")
}

func (l *rowLoop) down(body func(*rowLoop)) {
	l.startSums(l.vectors)
	move(U8(0), l.row)
	move(l.column, l.at)
	cpu.label(l.label + "_row")
	body(l)
	l.nextRow(l.label + "_row")
	l.eachSum(func(i int, sum lanes) { l.store(i, l.get(i).plus(sum)) })
}

func (l *rowLoop) along(body func(*rowLoop)) {
	cpu.label(l.name + "row")
	l.startSums(2)
	move(U8(0), l.column)
	l.strips(func() { body(l) })
	l.eachSum(func(i int, sum lanes) { l.addLanes(l.address(i, 0), sum) })
	sub(l.column, l.at)
	l.nextRow(l.name + "row")
}

func (l *rowLoop) nextRow(label string) {
	add(param("width"), l.at)
	add(U8(1), l.row)
	cpu.jumpIf(l.row, ne, param("rows"), label)
}

func (l *rowLoop) startSums(vectors int) {
	l.sums = map[int][]VecVirtual{}
	for i, p := range l.places {
		if p == rowSum || p == columnSum {
			l.sums[i] = accumulators(YMM, vectors)
		}
	}
}

func (l *rowLoop) eachSum(visit func(i int, sum lanes)) {
	for i := range l.places {
		if sum, ok := l.sums[i]; ok {
			visit(i, lanes{l.elem, sum})
		}
	}
}

// addLanes adds all the lanes of two vectors to an element.
func (l *rowLoop) addLanes(dst Mem, x lanes) {
	v, before := x.regs[0], lowest{XMM(), uint(l.size)}
	l.add(x.regs[1], v, v)
	sum := l.fold(opAdd, v)
	cpu.copy(dst, before)
	l.add(before.AsX(), sum.AsX(), sum.AsX())
	cpu.copy(sum, dst)
}

// address returns that of a vector of operand i.
func (l *rowLoop) address(i, n int) Mem {
	switch l.places[i] {
	case perElement:
		return Mem{Base: l.bases[i], Index: l.at, Scale: 1, Disp: n * vector}
	case perColumn, columnSum:
		return Mem{Base: l.bases[i], Index: l.column, Scale: 1, Disp: n * vector}
	default:
		return Mem{Base: l.bases[i], Index: l.row, Scale: l.size}
	}
}

// get loads operand i.
func (l *rowLoop) get(i int) lanes {
	if l.places[i] == perRow {
		return l.repeat(l.address(i, 0))
	}
	if l.part {
		return lanes{l.elem, l.tail.read(l.address(i, 0))}
	}
	return lanes{l.elem, make([]VecVirtual, l.vectors)}.each(func(n int, v VecVirtual) { cpu.copy(l.address(i, n), v) })
}

// number loads number n of the uniform operand.
func (l *rowLoop) number(n int) lanes {
	return l.repeat(Mem{Base: l.bases[slices.Index(l.places, uniform)], Disp: n * int(l.size)})
}

func (l *rowLoop) repeat(src Mem) lanes {
	v := YMM()
	l.broadcast(src, v)
	return lanes{l.elem, slices.Repeat([]VecVirtual{v}, l.vectors)}
}

// store sets operand i.
func (l *rowLoop) store(i int, x lanes) {
	if l.part {
		cpu.storePart(x.copy().regs[0], l.address(i, 0), load("width"))
		return
	}
	for n, v := range x.regs {
		cpu.copy(v, l.address(i, n))
	}
}

// accumulate adds to the sums in operand i.
func (l *rowLoop) accumulate(i int, x lanes) {
	if l.part {
		x = x.and(lanes{l.elem, []VecVirtual{l.tail.mask()}})
	}
	for n, v := range x.regs {
		l.add(v, l.sums[i][n], l.sums[i][n])
	}
}
