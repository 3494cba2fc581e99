package main

import (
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

// The predicates have the numbers of VCMPPS. Only the negations hold for NaN.
const (
	equal     = 0
	less      = 1
	lessEqual = 2
	negated   = 4
	notEqual  = negated | equal
	notLess   = negated | less
)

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
		return lanes{x.elem, slices.Repeat([]VecVirtual{cpu.constant(x.elem, v)}, len(x.regs))}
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

// pick returns the form of something for a type.
func pick[F any](t elem, single, double F) F {
	if t == f32 {
		return single
	}
	return double
}

// unary and binary emit op, with any constants that it has before its operands.
func (x lanes) unary(op operation, constants ...Op) lanes {
	return x.each(func(i int, dst VecVirtual) { x.do(op)(append(constants, x.regs[i], dst)...) })
}

func (x lanes) binary(op operation, operand any, constants ...Op) lanes {
	y := x.like(operand)
	return x.each(func(i int, dst VecVirtual) { x.do(op)(append(constants, y.regs[i], x.regs[i], dst)...) })
}

func (x lanes) plus(y any) lanes  { return x.binary(opAdd, y) }
func (x lanes) minus(y any) lanes { return x.binary(opSub, y) }
func (x lanes) times(y any) lanes { return x.binary(opMul, y) }
func (x lanes) over(y any) lanes  { return x.binary(opDiv, y) }
func (x lanes) and(y any) lanes   { return x.binary(opAnd, y) }
func (x lanes) or(y any) lanes    { return x.binary(opOr, y) }
func (x lanes) xor(y any) lanes   { return x.binary(opXor, y) }
func (x lanes) sign() bits        { return 1 << (8*x.size - 1) }
func (x lanes) neg() lanes        { return x.xor(x.sign()) }
func (x lanes) abs() lanes        { return x.and(x.sign() - 1) }
func (x lanes) floor() lanes      { return x.unary(opFloor) }
func (x lanes) sqrt() lanes       { return x.unary(opSqrt) }

// These take the encodings as integers.
func (x lanes) plusBits(y any) lanes { return x.binary(opAddBits, y) }
func (x lanes) left(n U8) lanes      { return x.unary(opLeft, n) }
func (x lanes) right(n U8) lanes     { return x.unary(opRight, n) }

// In this order of the operands, a NaN in x stays.
func (x lanes) atMost(y any) lanes  { return x.like(y).binary(opMin, x) }
func (x lanes) atLeast(y any) lanes { return x.like(y).binary(opMax, x) }

// is returns a mask, whose lanes have every bit set where the predicate holds.
func (x lanes) is(predicate U8, y any) lanes { return x.binary(opCompare, y, predicate) }

// negative turns x, in its own registers, into a mask of its signs that only where can take.
func (x lanes) negative() lanes {
	for _, v := range x.regs {
		x.do(opNegative)(v)
	}
	return x
}

// where returns yes in the lanes of a mask that are set, and no in the others.
func (x lanes) where(yes, no any) lanes {
	a, b := x.like(yes), x.like(no)
	return x.each(func(i int, dst VecVirtual) { x.do(opSelect)(x.regs[i], a.regs[i], b.regs[i], dst) })
}

// These round once.
func (x lanes) timesPlus(y, z any) lanes  { return cpu.expendable(x).fuse(opTimesPlus, y, z) }
func (x lanes) timesMinus(y, z any) lanes { return cpu.expendable(x).fuse(opTimesMinus, y, z) }
func (x lanes) minusTimes(y, z any) lanes { return cpu.expendable(x).fuse(opMinusTimes, y, z) }

func (x lanes) copy() lanes {
	return x.each(func(i int, dst VecVirtual) { cpu.copy(x.regs[i], dst) })
}

// fuse may overwrite x.
func (x lanes) fuse(form operation, y, z any) lanes { return cpu.fuse(form, x, x.like(y), x.like(z)) }

// polynomial returns c[0] + c[1]·x + c[2]·x² + …
func (x lanes) polynomial(c []float64) lanes {
	sum := cpu.expendable(x.like(c[len(c)-1]))
	for _, term := range slices.Backward(c[:len(c)-1]) {
		sum = sum.fuse(opTimesPlus, x, term)
	}
	return sum
}

// widen converts float32 to float64.
func (x lanes) widen() lanes {
	y := lanes{elem: f64}
	for _, v := range x.regs {
		for _, half := range []Register{v.AsX(), cpu.high(v)} {
			wide := YMM()
			f64.do(opFromFloat)(half, wide)
			y.regs = append(y.regs, wide)
		}
	}
	return y
}

// narrow rounds float64 to float32.
func (x lanes) narrow() lanes {
	y := lanes{elem: f32}
	for pair := range slices.Chunk(x.regs, 2) {
		low, high := XMM(), XMM()
		f64.do(opToFloat)(pair[0], low)
		f64.do(opToFloat)(pair[1], high)
		y.regs = append(y.regs, cpu.join(low, high))
	}
	return y
}
