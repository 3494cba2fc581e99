package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// conversions emits the loops of package num, between float32 and half precision.
func conversions() {
	conversion("loadFloat16", vector, vector/2, func(dst, src Mem, v lanes) {
		VCVTPH2PS(src, v.regs[0])
		VMOVUPS(v.regs[0], dst)
	})
	conversion("storeFloat16", vector/2, vector, func(dst, src Mem, v lanes) {
		VMOVUPS(src, v.regs[0])
		VCVTPS2PH(U8(0), v.regs[0], dst)
	})
	conversion("loadBFloat16", vector, vector/2, func(dst, src Mem, v lanes) {
		VPMOVZXWD(src, v.regs[0])
		VMOVUPS(v.left(16).regs[0], dst)
	})
	conversion("storeBFloat16", vector/2, vector, func(dst, src Mem, v lanes) {
		const quiet = bits(1 << 22)
		VMOVUPS(src, v.regs[0])
		rounded := v.right(16).and(bits(1)).plusBits(bits(0x7fff)).plusBits(v)
		words, high := v.is(equal, v).where(rounded, v.or(quiet)).right(16).regs[0], XMM()
		VEXTRACTI128(U8(1), words, high)
		VPACKUSDW(high, words.AsX(), high)
		VMOVUPS(high, dst)
	})
}

// conversion emits a loop over vectors > 0 vectors of float32. convert is given a new one.
func conversion(name string, dstStep, srcStep U8, convert func(dst, src Mem, v lanes)) {
	function(name, "func(dst, src *byte, vectors int)")
	dst, src, left := load("dst"), load("src"), load("vectors")
	Label("next")
	convert(Mem{Base: dst}, Mem{Base: src}, lanes{f32, []VecVirtual{YMM()}})
	ADDQ(dstStep, dst)
	ADDQ(srcStep, src)
	DECQ(left)
	JNZ(LabelRef("next"))
	VZEROUPPER()
	RET()
}
