package tensorfile

import (
	"github.com/nlpodyssey/safetensors"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/num"
)

// element is what depends on an element type that is known only at run time.
type element interface {
	widen(dst []float64, src []byte)
	round(v float64) float64
}

// Both are indexed by num.Type.
var (
	elements = []element{typed[float32]{}, typed[float64]{}, typed[half.Float16]{}, typed[half.BFloat16]{}, typed[int32]{}}
	dtypes   = []safetensors.DType{safetensors.F32, safetensors.F64, safetensors.F16, safetensors.BF16, safetensors.I32}
)

type typed[T num.Elem] struct{}

func (typed[T]) widen(dst []float64, src []byte) { num.Load(dst, as[T](src), 1) }

func (typed[T]) round(v float64) float64 { return num.Widen(num.Round[T](v)) }
