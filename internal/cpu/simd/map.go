package simd

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/num"
)

// Op is an element-wise operation on up to three operands x, y and z.
type Op uint8

// Comparisons give 1 or 0, and OpWhere gives y unless x is 0, and then z.
const (
	OpAdd Op = iota
	OpSub
	OpMul
	OpDiv
	OpNeg
	OpAbs
	OpLess
	OpLessEqual
	OpEqual
	OpNotEqual
	OpWhere
	OpFloor
	OpSqrt
	OpExp // the first elementary function
	OpExpm1
	OpLog
	OpLog1p
	OpSin
	OpCos
	OpTanh
	OpErf
	OpErfc
	OpPow
	ops
)

var functions = [ops]func(float64) float64{
	OpFloor: math.Floor, OpSqrt: math.Sqrt, OpExp: math.Exp, OpExpm1: math.Expm1, OpLog: num.Log, OpLog1p: math.Log1p,
	OpSin: math.Sin, OpCos: math.Cos, OpTanh: math.Tanh, OpErf: math.Erf, OpErfc: math.Erfc,
}

// Map sets dst[i] = op(x[i], y[i], z[i]) for all of dst, which may be an operand. Those
// that op does not take may be nil. A result does not depend on its place, and in float32
// it is within 0.51 of the last place.
//
// The elementary functions are slower than memory, so they prefetch the next block of a few
// streams, each given by its present one. Map returns the streams that are left.
func Map[F num.Native](op Op, dst, x, y, z []F, streams ...[]F) (left [][]F) {
	switch {
	case hasVectors && op < OpExp:
		arithmeticVectors(op, dst, x, y, z)
	case hasVectors && SizeOf[F]() == 4:
		return functionVectors(op, dst, x, y, streams)
	default:
		mapGo(op, dst, x[:len(dst)], y, z)
	}
	return streams
}

// Add is [Map] with [OpAdd] for rows of any width: a narrow one is not worth a call.
func Add[F num.Native](dst, x, y []F) {
	if len(dst) >= 24 {
		Map(OpAdd, dst, x, y, nil)
		return
	}
	for i := range dst {
		dst[i] = x[i] + y[i]
	}
}

func mapGo[F num.Native](op Op, dst, x, y, z []F) {
	switch op {
	case OpAdd:
		for i, v := range x {
			dst[i] = v + y[i]
		}
	case OpSub:
		for i, v := range x {
			dst[i] = v - y[i]
		}
	case OpMul:
		for i, v := range x {
			dst[i] = v * y[i]
		}
	case OpDiv:
		for i, v := range x {
			dst[i] = v / y[i]
		}
	case OpNeg:
		for i, v := range x {
			dst[i] = -v
		}
	case OpAbs:
		for i, v := range x {
			dst[i] = F(math.Abs(float64(v)))
		}
	case OpLess:
		for i, v := range x {
			dst[i] = num.Choose[F](v < y[i], 1, 0)
		}
	case OpLessEqual:
		for i, v := range x {
			dst[i] = num.Choose[F](v <= y[i], 1, 0)
		}
	case OpEqual:
		for i, v := range x {
			dst[i] = num.Choose[F](v == y[i], 1, 0)
		}
	case OpNotEqual:
		for i, v := range x {
			dst[i] = num.Choose[F](v != y[i], 1, 0)
		}
	case OpWhere:
		for i, v := range x {
			dst[i] = num.Choose(v != 0, y[i], z[i])
		}
	case OpPow:
		for i, v := range x {
			dst[i] = F(num.Pow(float64(v), float64(y[i])))
		}
	default:
		f := functions[op]
		for i, v := range x {
			dst[i] = F(f(float64(v)))
		}
	}
}
