package num

import (
	"cmp"
	"math"
)

// Scaling is that of the rows of a matrix. It has the fields of sample.Scaling.
type Scaling struct {
	Rows            bool
	Mean, Deviation []float64
}

// ChangesNothing tells whether s leaves all rows as they are.
func (s *Scaling) ChangesNothing() bool { return !s.Rows && s.Mean == nil && s.Deviation == nil }

// Apply scales an element of column j, in a row with the given [Divisor].
func (s *Scaling) Apply(v float64, j int, divisor float64) float64 {
	if s.Mean != nil {
		v -= s.Mean[j]
	}
	if s.Deviation != nil {
		v /= s.Deviation[j]
	}
	if s.Rows {
		v /= divisor
	}
	return v
}

// scaledAtOnce elements are widened at a time, on the stack.
const scaledAtOnce = 128

// Divisor returns what s divides a row by.
func Divisor[S Float](s *Scaling, row []S) float64 {
	if !s.Rows {
		return 1
	}
	var sum float64
	var buffer [scaledAtOnce]float64
	for lo := 0; lo < len(row); lo += len(buffer) {
		part := buffer[:min(len(buffer), len(row)-lo)]
		Load(part, row[lo:], 1)
		for _, v := range part {
			sum += math.Abs(v)
		}
	}
	return cmp.Or(sum, 1)
}

// ScaleRow sets dst to a row, scaled. The results are rounded to float32 first, unless S is float64.
func ScaleRow[T, S Float](s *Scaling, dst []T, row []S) {
	switch same, ok := any(dst).([]S); {
	case ok && s.ChangesNothing():
		copy(same, row)
	case TypeOf[S]() == Float64:
		scaleRow[float64](s, dst, row)
	default:
		scaleRow[float32](s, dst, row)
	}
}

func scaleRow[F Native, T, S Float](s *Scaling, dst []T, row []S) {
	divisor := Divisor(s, row)
	var buffer [scaledAtOnce]F
	for lo := 0; lo < len(row); lo += len(buffer) {
		part := buffer[:min(len(buffer), len(row)-lo)]
		if Load(part, row[lo:], 1); !s.ChangesNothing() {
			for k, v := range part {
				part[k] = F(s.Apply(float64(v), lo+k, divisor))
			}
		}
		Store(dst[lo:], 1, part)
	}
}
