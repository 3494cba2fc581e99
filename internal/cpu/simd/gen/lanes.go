package main

import (
	"fmt"
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// lanes is a value for each element that a loop has in hand. A method emits its
// instruction once for each register, so that they hide each other's latency, and
// changes none of its operands. An operand is lanes, a number or a bit pattern.
type lanes struct {
	elem
	regs []VecVirtual
}

// bits is a constant, given by its encoding.
type bits uint64

// The predicates of VCMPPS. Only the negations hold for NaN.
const (
	equal     = 0
	less      = 1
	lessEqual = 2
	notEqual  = 4
	notLess   = 5
)

var constants = map[bits]Mem{}

// constant returns the place of v in the read-only data.
func constant(v bits) Mem {
	if _, ok := constants[v]; !ok {
		constants[v] = ConstData(fmt.Sprintf("x%x", v), U64(v))
	}
	return constants[v]
}

// like returns an operand as lanes of x's type and number.
func (x lanes) like(operand any) lanes {
	switch v := operand.(type) {
	case int:
		return x.like(float64(v))
	case float64:
		if x.size == 4 {
			return x.like(bits(math.Float32bits(float32(v))))
		}
		return x.like(bits(math.Float64bits(v)))
	case bits:
		all := YMM()
		x.broadcast(constant(v), all)
		return lanes{x.elem, slices.Repeat([]VecVirtual{all}, len(x.regs))}
	}
	return operand.(lanes)
}

// each returns as many new registers as x has, which emit fills.
func (x lanes) each(emit func(i int, dst VecVirtual)) lanes {
	y := lanes{x.elem, make([]VecVirtual, len(x.regs))}
	for i := range y.regs {
		y.regs[i] = YMM()
		emit(i, y.regs[i])
	}
	return y
}

// pick returns the form of an instruction for x's type.
func pick[F any](x lanes, single, double F) F {
	if x.size == 4 {
		return single
	}
	return double
}

func (x lanes) binary(instruction func(...Op), operand any) lanes {
	y := x.like(operand)
	return x.each(func(i int, dst VecVirtual) { instruction(y.regs[i], x.regs[i], dst) })
}

func (x lanes) plus(y any) lanes  { return x.binary(x.add, y) }
func (x lanes) minus(y any) lanes { return x.binary(pick(x, VSUBPS, VSUBPD), y) }
func (x lanes) times(y any) lanes { return x.binary(x.mul, y) }
func (x lanes) over(y any) lanes  { return x.binary(pick(x, VDIVPS, VDIVPD), y) }
func (x lanes) and(y any) lanes   { return x.binary(VANDPS, y) }
func (x lanes) or(y any) lanes    { return x.binary(VORPS, y) }
func (x lanes) xor(y any) lanes   { return x.binary(VXORPS, y) }
func (x lanes) sign() bits        { return 1 << (8*x.size - 1) }
func (x lanes) neg() lanes        { return x.xor(x.sign()) }
func (x lanes) abs() lanes        { return x.and(x.sign() - 1) }

// These take the encodings as integers.
func (x lanes) plusBits(y any) lanes { return x.binary(pick(x, VPADDD, VPADDQ), y) }
func (x lanes) left(n U8) lanes      { return x.immediate(pick(x, VPSLLD, VPSLLQ), n) }
func (x lanes) right(n U8) lanes     { return x.immediate(pick(x, VPSRLD, VPSRLQ), n) }

func (x lanes) immediate(instruction func(...Op), n U8) lanes {
	return x.each(func(i int, dst VecVirtual) { instruction(n, x.regs[i], dst) })
}

// In this order of the operands, a NaN in x stays.
func (x lanes) atMost(y any) lanes  { return x.like(y).binary(pick(x, VMINPS, VMINPD), x) }
func (x lanes) atLeast(y any) lanes { return x.like(y).binary(pick(x, VMAXPS, VMAXPD), x) }

func (x lanes) floor() lanes {
	return x.each(func(i int, dst VecVirtual) { pick(x, VROUNDPS, VROUNDPD)(U8(1), x.regs[i], dst) })
}

func (x lanes) sqrt() lanes {
	return x.each(func(i int, dst VecVirtual) { pick(x, VSQRTPS, VSQRTPD)(x.regs[i], dst) })
}

// is returns a mask, whose lanes have every bit set where the predicate holds.
func (x lanes) is(predicate U8, y any) lanes {
	return x.binary(func(ops ...Op) { pick(x, VCMPPS, VCMPPD)(predicate, ops[0], ops[1], ops[2]) }, y)
}

// where returns yes in the lanes whose top bit is set, and no in the others.
func (x lanes) where(yes, no any) lanes {
	a, b := x.like(yes), x.like(no)
	return x.each(func(i int, dst VecVirtual) { pick(x, VBLENDVPS, VBLENDVPD)(x.regs[i], a.regs[i], b.regs[i], dst) })
}

// These round once.
func (x lanes) timesPlus(y, z any) lanes {
	return x.copy().fuse(pick(x, VFMADD213PS, VFMADD213PD), y, z)
}
func (x lanes) timesMinus(y, z any) lanes {
	return x.copy().fuse(pick(x, VFMSUB213PS, VFMSUB213PD), y, z)
}
func (x lanes) minusTimes(y, z any) lanes {
	return x.copy().fuse(pick(x, VFNMADD231PS, VFNMADD231PD), y, z)
}

func (x lanes) copy() lanes {
	return x.each(func(i int, dst VecVirtual) { VMOVAPS(x.regs[i], dst) })
}

// fuse emits an instruction that overwrites x.
func (x lanes) fuse(instruction func(...Op), y, z any) lanes {
	a, b := x.like(y), x.like(z)
	for i, dst := range x.regs {
		instruction(b.regs[i], a.regs[i], dst)
	}
	return x
}

// polynomial returns c[0] + c[1]·x + c[2]·x² + …
func (x lanes) polynomial(c []float64) lanes {
	sum := x.like(c[len(c)-1]).copy()
	for _, term := range slices.Backward(c[:len(c)-1]) {
		sum.fuse(pick(x, VFMADD213PS, VFMADD213PD), x, term)
	}
	return sum
}

// widen converts float32 to float64.
func (x lanes) widen() lanes {
	y := lanes{elem: f64}
	for _, v := range x.regs {
		low, high := YMM(), YMM()
		VEXTRACTF128(U8(1), v, high.AsX())
		VCVTPS2PD(v.AsX(), low)
		VCVTPS2PD(high.AsX(), high)
		y.regs = append(y.regs, low, high)
	}
	return y
}

// narrow rounds float64 to float32, in x's own registers.
func (x lanes) narrow() lanes {
	y := lanes{elem: f32}
	for pair := range slices.Chunk(x.regs, 2) {
		v, high := pair[0], XMM()
		VCVTPD2PSY(v, v.AsX())
		VCVTPD2PSY(pair[1], high)
		VINSERTF128(U8(1), high, v, v)
		y.regs = append(y.regs, v)
	}
	return y
}
