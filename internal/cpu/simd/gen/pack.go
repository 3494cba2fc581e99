package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// packRows emits the copy of k > 0 rows of src into panels of k rows each, the last
// of them padded with zeros.
func packRows() {
	function("packRows", "func(dst, src *byte, stride, k, width int)")
	dst, src, k, size := load("dst"), load("src"), load("k"), load("k")
	cpu.integer(opLeft, U8(6), size) // A row of a panel has 2⁶ bytes.
	whole, rest := loadAnd("width", -panel), loadAnd("width", panel-1)
	var tails [panel / vector]reader
	for j := range tails {
		tails[j] = cpu.firstBytes(rest).read
		sub(U8(vector), rest)
	}

	cpu.label("row")
	to, offset := copyOf(dst), zeroed()
	from := Mem{Base: src, Index: offset, Scale: 1}
	cpu.label("panel")
	cpu.jumpIf(offset, eq, whole, "tail")
	copyPanel := func(read ...reader) {
		for j, read := range read {
			cpu.copy(read(from.Offset(j * vector))[0], Mem{Base: to, Disp: j * vector})
		}
	}
	copyPanel(readWhole, readWhole)
	add(size, to)
	add(U8(panel), offset)
	cpu.jump("panel")

	cpu.label("tail")
	cpu.jumpIf(offset, eq, param("width"), "next")
	copyPanel(tails[:]...)
	cpu.label("next")
	add(param("stride"), src)
	add(U8(panel), dst)
	cpu.repeat(k, "row")
	cpu.ret()
}

// packColumns emits the copy of contiguous columns, of length bytes, into one panel. It takes
// half a vector of each at a time, and the last half overlaps the one before.
func packColumns(t elem) {
	function("packColumns"+t.name, "func(dst, src *byte, stride, length int)")
	const half = vector / 2
	n := half / int(t.size)
	offset, last, stride := zeroed(), load("length"), load("stride")
	sub(U8(half), last)

	cpu.label("next")
	from, to := load("src"), copyOf(offset)
	add(offset, from)
	cpu.integer(opLeft, pick[U8](t, 4, 3), to) // An element of a column stands for a row of the panel.
	add(param("dst"), to)
	for j := range panel / vector {
		v := make([]VecVirtual, 2*n)
		for i := range v {
			v[i] = XMM()
			cpu.copy(Mem{Base: from}, v[i])
			add(stride, from)
		}
		for i := range n {
			v[i] = cpu.join(v[i], v[n+i])
		}
		for p, row := range transposeHalves(t, v[:n]) {
			cpu.copy(row, Mem{Base: to, Disp: p*panel + j*vector})
		}
	}
	cpu.jumpIf(offset, eq, last, "done")
	add(U8(half), offset)
	cpu.jumpIf(offset, le, last, "next")
	move(last, offset)
	cpu.jump("next")
	cpu.label("done")
	cpu.ret()
}

// transposeHalves transposes the square of the vectors' first halves, and that of their second.
func transposeHalves(t elem, v []VecVirtual) []VecVirtual {
	for done := 1; done < len(v); done *= 2 {
		var zipped []VecVirtual
		for i, x := range v[:len(v)/2] {
			low, high := YMM(), YMM()
			t.do(opZipLow)(v[i+len(v)/2], x, low)
			t.do(opZipHigh)(v[i+len(v)/2], x, high)
			zipped = append(zipped, low, high)
		}
		v = zipped
	}
	return v
}
