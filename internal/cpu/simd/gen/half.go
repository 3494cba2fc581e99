package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// conversions emits the loops of package num, between float32 and half precision.
func conversions() {
	conversion("loadFloat16", vector, vector/2, func(dst, src Mem, v lanes) {
		v.do(opFromFloat)(src, v.regs[0])
		cpu.copy(v.regs[0], dst)
	})
	conversion("storeFloat16", vector/2, vector, func(dst, src Mem, v lanes) {
		cpu.copy(src, v.regs[0])
		v.do(opToFloat)(v.regs[0], dst)
	})
	conversion("loadBFloat16", vector, vector/2, func(dst, src Mem, v lanes) {
		v.do(opFromUint16)(src, v.regs[0])
		cpu.copy(v.left(16).regs[0], dst)
	})
	conversion("storeBFloat16", vector/2, vector, func(dst, src Mem, v lanes) {
		const quiet = bits(1 << 22)
		cpu.copy(src, v.regs[0])
		rounded := v.right(16).and(bits(1)).plusBits(bits(0x7fff)).plusBits(v)
		v.do(opToUint16)(v.is(equal, v).where(rounded, v.or(quiet)).right(16).regs[0], dst)
	})
}

// conversion emits a loop over vectors > 0 vectors of float32. convert is given a new one.
func conversion(name string, dstStep, srcStep U8, convert func(dst, src Mem, v lanes)) {
	function(name, "func(dst, src *byte, vectors int)")
	dst, src, left := load("dst"), load("src"), load("vectors")
	cpu.label("next")
	convert(Mem{Base: dst}, Mem{Base: src}, lanes{f32, []VecVirtual{YMM()}})
	add(dstStep, dst)
	add(srcStep, src)
	cpu.repeat(left, "next")
	cpu.ret()
}
