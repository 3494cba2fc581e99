package num_test

import (
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/num"
)

// testType checks T, in which 1.01 becomes rounded.
func testType[T num.Elem](t *testing.T, name string, compute num.Type, rounded float64) {
	var zero T
	if got := num.TypeOf[T](); got.String() != name || got.Size() != int(unsafe.Sizeof(zero)) || got.Compute() != compute {
		t.Errorf("%T is %v, of %d bytes, computed in %v", zero, got, got.Size(), got.Compute())
	}
	if got := num.Widen(num.Round[T](1.01)); got != rounded {
		t.Errorf("%s: 1.01 rounds to %v, want %v", name, got, rounded)
	}

	stored := make([]T, 5)
	num.Store(stored, 2, []float32{1, -2, 3})
	for stride, want := range [][]float64{{1, 1}, {1, 0, -2, 0, 3}, {1, -2, 3}} {
		got := make([]float64, len(want))
		if num.Load(got, stored, stride); !slices.Equal(got, want) {
			t.Errorf("%s: stride %d loads %v, want %v", name, stride, got, want)
		}
	}
}

func TestEveryType(t *testing.T) {
	testType[float32](t, "f32", num.Float32, float64(float32(1.01)))
	testType[float64](t, "f64", num.Float64, 1.01)
	testType[half.Float16](t, "f16", num.Float32, 1+10.0/1024)
	testType[half.BFloat16](t, "bf16", num.Float32, 1+1.0/128)
	testType[int32](t, "i32", num.Float64, 1)
}

func TestInt32TruncatesAndSaturates(t *testing.T) {
	for v, want := range map[float64]int32{
		2.9: 2, -2.9: -2, 1<<24 + 1: 1<<24 + 1, 1 << 31: math.MaxInt32, math.Inf(-1): math.MinInt32, math.NaN(): 0,
	} {
		if got := num.Round[int32](v); got != want {
			t.Errorf("%v gives %d, want %d", v, got, want)
		}
	}
}

func TestLoadRepeats(t *testing.T) {
	for n := range 300 {
		got := make([]float32, n+1)
		if num.Load(got[:n], []int32{7}, 0); !slices.Equal(got, append(slices.Repeat([]float32{7}, n), 0)) {
			t.Fatalf("%d elements and the next are %v", n, got)
		}
	}
}

// Contiguous elements take vector loops, where the processor has them.
func TestHalfPrecisionHasTheBitsOfPackageHalf(t *testing.T) {
	testHalf(t, half.Float16FromBits, half.NewFloat16)
	testHalf(t, half.BFloat16FromBits, half.NewBFloat16)
}

func testHalf[T interface {
	num.Float
	Float32() float32
}](t *testing.T, fromBits func(uint16) T, round func(float64) T,
) {
	all := make([]T, 1<<16+11)
	for i := range all {
		all[i] = fromBits(uint16(i))
	}
	wide := make([]float32, len(all))
	num.Load(wide, all, 1)
	for i, v := range all {
		if got, want := math.Float32bits(wide[i]), math.Float32bits(v.Float32()); got != want {
			t.Fatalf("%#v widens to %#x, want %#x", v, got, want)
		}
	}

	wide = wide[:0]
	for tie := range uint32(1 << 20) { // Every tie of either type, and its neighbours.
		wide = append(wide, math.Float32frombits(tie<<12-1), math.Float32frombits(tie<<12), math.Float32frombits(tie<<12+1))
	}
	wide = wide[:len(wide)-3]
	narrow := make([]T, len(wide)+1)
	num.Store(narrow, 1, wide)
	for i, v := range append(wide, 0) {
		if want := round(float64(v)); narrow[i] != want {
			t.Fatalf("%#x rounds to %#v, want %#v", math.Float32bits(v), narrow[i], want)
		}
	}
}
