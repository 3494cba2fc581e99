package flash

import (
	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/divisor"
)

// operand is a place among the operands of the kernels. TMA loads those before operandOut.
type operand int32

//cuda:shared
const (
	operandQ operand = iota
	operandK
	operandV
	operandDOut
	operandOut
	operandDQ
	operandDK
	operandDV
	operandLogSumExp
	operands
)

// flashArgs is the argument of every kernel.
//
//cuda:shared
type flashArgs struct {
	maps     [operandOut]cuda.TensorMap
	operands [operands]struct {
		data                      cuda.Ptr
		batchStep, headStep, step int
	}
	dropout                                 problem.DropoutArgs
	ranges, sinks, dLogSumExp               cuda.Ptr
	statistics, hulls, means, sums          cuda.Ptr
	tickets, reaches, turns                 cuda.Ptr
	spoiled, queryMarks, keyMarks           cuda.Ptr
	heads, group                            divisor.Uint32
	items, queries, keys, width, valueWidth int32
	bandRows, bands, together, guarded      int32
	scale                                   float32
	planes                                  masks.Planes
	_                                       [16]byte // to a multiple of 64
}
