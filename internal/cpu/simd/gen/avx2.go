package main

import (
	"fmt"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	. "github.com/mmcloughlin/avo/reg"
)

// avx2 is the machine of amd64, with AVX2, FMA and F16C.
type avx2 struct{ constants map[bits]Mem }

func newAVX2() avx2 { return avx2{map[bits]Mem{}} }

func (avx2) begin(string)      {}
func (avx2) label(name string) { Label(name) }
func (avx2) jump(label string) { JMP(LabelRef(label)) }

func (avx2) jumpIf(x Op, c condition, y Op, label string) {
	if IsRegister(x) && y == U8(0) {
		TESTQ(x, x)
	} else {
		CMPQ(x, y)
	}
	map[condition]func(Op){eq: JEQ, ne: JNE, lt: JLT, le: JLE, gt: JGT, ge: JGE}[c](LabelRef(label))
}

func (avx2) repeat(count Register, label string) {
	DECQ(count)
	JNZ(LabelRef(label))
}

func (avx2) setResult(result Mem, r GPVirtual) {
	TESTL(r.As32(), r.As32())
	SETNE(result)
}

func (avx2) ret() {
	VZEROUPPER()
	RET()
}

func (avx2) compiler() pass.Interface { return pass.Concat(pass.Compile, pass.FunctionPass(tidy)) }

// tidy runs once registers are allocated. It drops a move of a register to itself, and
// refuses a function that took more than the 16 of AVX2, which avo does not know.
func tidy(f *ir.Function) error {
	f.Nodes = slices.DeleteFunc(f.Nodes, func(n ir.Node) bool {
		i, ok := n.(*ir.Instruction)
		return ok && i.Opcode == "VMOVAPS" && i.Operands[0].Asm() == i.Operands[1].Asm()
	})
	for _, i := range f.Instructions() {
		for _, r := range i.Registers() {
			if r.Kind() == KindVector && r.Size() <= vector && ToPhysical(r).PhysicalIndex() >= 16 {
				return fmt.Errorf("%s needs too many registers", f.Name)
			}
		}
	}
	return nil
}

func (avx2) integer(op operation, src Op, dst GPVirtual) {
	if op == opMove && src == U8(0) {
		XORL(dst.As32(), dst.As32())
		return
	}
	shift := func(n, r Op) { SHLQ(n, r) }
	map[operation]func(src, dst Op){opMove: MOVQ, opAdd: ADDQ, opSub: SUBQ, opAnd: ANDQ, opLeft: shift}[op](src, dst)
}

func (avx2) address(at Mem) GPVirtual {
	p := GP64()
	LEAQ(at, p)
	return p
}

func (avx2) row(index Mem, base, stride Op) GPVirtual {
	p := GP64()
	MOVLQSX(index, p)
	if scale, ok := stride.(U8); ok {
		LEAQ(Mem{Base: base.(Register), Index: p, Scale: uint8(scale)}, p)
		return p
	}
	IMULQ(stride, p)
	ADDQ(base, p)
	return p
}

func (avx2) prefetch(src Mem, level int) { []func(Op){1: PREFETCHT0, 2: PREFETCHT1}[level](src) }

func (avx2) scalar(t elem, param, dst Mem) {
	v := XMM()
	VMOVSD(param, v)
	if t == f32 {
		VCVTSD2SS(v, v, v)
	}
	VMOVSD(v, dst)
}

// data returns the place of v in the read-only data.
func (m avx2) data(v bits) Mem {
	if _, ok := m.constants[v]; !ok {
		m.constants[v] = ConstData(fmt.Sprintf("x%x", v), U64(v))
	}
	return m.constants[v]
}

func (m avx2) constant(t elem, v bits) VecVirtual {
	all := YMM()
	t.broadcast(m.data(v), all)
	return all
}

func (avx2) copy(src, dst Op) {
	scalar := map[uint]func(...Op){4: VMOVSS, 8: VMOVSD}
	if v, ok := src.(lowest); ok {
		scalar[v.bytes](v.AsX(), dst)
	} else if v, ok := dst.(lowest); ok {
		scalar[v.bytes](src, v.AsX())
	} else if IsMem(src) || IsMem(dst) {
		VMOVUPS(src, dst)
	} else {
		VMOVAPS(src, dst)
	}
}

// avx2Forms has the instructions for float32 and for float64.
var avx2Forms = map[operation][2]func(...Op){
	opAdd: {VADDPS, VADDPD}, opSub: {VSUBPS, VSUBPD}, opMul: {VMULPS, VMULPD}, opDiv: {VDIVPS, VDIVPD},
	opMin: {VMINPS, VMINPD}, opMax: {VMAXPS, VMAXPD}, opFMA: {VFMADD231PS, VFMADD231PD}, opSqrt: {VSQRTPS, VSQRTPD},
	opZipLow: {VUNPCKLPS, VUNPCKLPD}, opZipHigh: {VUNPCKHPS, VUNPCKHPD},
	opBroadcast: {VBROADCASTSS, VBROADCASTSD}, opFactor: {VBROADCASTSS, VBROADCASTSD},
	opAnd: {VANDPS, VANDPS}, opOr: {VORPS, VORPS}, opXor: {VXORPS, VXORPS},
	opAddBits: {VPADDD, VPADDQ}, opLeft: {VPSLLD, VPSLLQ}, opRight: {VPSRLD, VPSRLQ},
	opCompare:   {VCMPPS, VCMPPD},
	opFromFloat: {VCVTPH2PS, VCVTPS2PD}, opFromUint16: {VPMOVZXWD},
	opTimesPlus: {VFMADD213PS, VFMADD213PD}, opTimesMinus: {VFMSUB213PS, VFMSUB213PD}, opMinusTimes: {VFNMADD231PS, VFNMADD231PD},
}

func (m avx2) vector(t elem, op operation, o ...Op) {
	switch op {
	case opZero:
		VXORPS(o[0], o[0], o[0])
	case opPairs:
		pick(t, VHADDPS, VHADDPD)(o[0], o[1], o[2])
	case opFloor:
		pick(t, VROUNDPS, VROUNDPD)(U8(1), o[0], o[1])
	case opDown:
		VPSRLDQ(o[0], o[1], o[2])
	case opAtLeastBits:
		VPMAXUD(o...)
		VPCMPEQD(o[1], o[2], o[2])
	case opNegative: // A blend reads only the sign.
	case opSelect:
		pick(t, VBLENDVPS, VBLENDVPD)(o[0], o[1], o[2], o[3])
	case opToFloat:
		if t == f32 {
			VCVTPS2PH(U8(0), o[0], o[1])
		} else {
			VCVTPD2PSY(o[0], o[1])
		}
	case opToUint16:
		v := o[0].(VecVirtual)
		packed := m.high(v)
		VPACKUSDW(packed, v.AsX(), packed)
		m.copy(packed, o[1])
	default:
		avx2Forms[op][t.size/8](o...)
	}
}

func (avx2) fuse(form operation, x, y, z lanes) lanes {
	for i, dst := range x.regs {
		x.do(form)(z.regs[i], y.regs[i], dst)
	}
	return x
}

func (avx2) expendable(x lanes) lanes { return x.copy() }

func (avx2) high(v VecVirtual) VecVirtual {
	high := XMM()
	VEXTRACTF128(U8(1), v, high)
	return high
}

func (avx2) join(low, high VecVirtual) VecVirtual {
	v := low.AsY().(VecVirtual)
	VINSERTF128(U8(1), high, v, v)
	return v
}

func (avx2) note(mask VecVirtual, r GPVirtual) {
	set := GP32()
	VMOVMSKPS(mask, set)
	ORL(set, r.As32())
}

func (m avx2) firstBytes(n GPVirtual) part {
	mask, places := YMM(), YMM()
	VMOVQ(n, mask.AsX())
	VPBROADCASTD(mask.AsX(), mask)
	VPMOVZXBD(m.data(0x1c181410_0c080400), places) // The byte at which each lane starts.
	VPCMPGTD(places, mask, mask)
	read := func(src ...Mem) []VecVirtual {
		v := make([]VecVirtual, len(src))
		for i := range v {
			v[i] = YMM()
			VMASKMOVPS(src[i], mask, v[i])
		}
		return v
	}
	return part{read, func() VecVirtual { return mask }}
}

// These branches always go the same way, and cost far less than a masked store does on AMD.
func (m avx2) storePart(v VecVirtual, dst Mem, n GPVirtual) {
	p := m.address(dst)
	piece := func(bytes U32, store func(...Op), then func()) {
		skip := newLabel()
		TESTQ(bytes, n)
		JZ(LabelRef(skip))
		if store(v.AsX(), Mem{Base: p}); then != nil {
			then()
			ADDQ(bytes, p)
		}
		Label(skip)
	}
	piece(16, VMOVUPS, func() { VEXTRACTF128(U8(1), v, v.AsX()) })
	piece(8, VMOVSD, func() { VPSRLDQ(U8(8), v.AsX(), v.AsX()) })
	piece(4, VMOVSS, nil)
}
