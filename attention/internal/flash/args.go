package flash

import (
	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/staging"
	"github.com/edgewise-go/edgewise/attention/internal/tensorcore"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/divisor"
)

// operands is how many of those of package tensorcore the kernels have.
const operands = tensorcore.Bias

// flashArgs is the argument of every kernel.
//
//cuda:shared
type flashArgs struct {
	maps                                    [tensorcore.Out]cuda.TensorMap
	operands                                [operands]staging.Operand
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
