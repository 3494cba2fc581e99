package divisor

import (
	"math"
	"math/bits"
	"testing"
)

// near returns the numbers at which a quotient by d is most likely to be wrong.
func near(d, most uint64) []uint64 {
	top := most / d * d
	return []uint64{0, 1, d - 1, d, min(d+1, most), top - 1, top, most - 1, most}
}

func divisors(mostBits int) []int {
	list := []int{3, 7, 10, 641, 1000, 6700417, 1<<mostBits - 1}
	for bit := 1; bit < mostBits; bit++ {
		list = append(list, 1<<bit-1, 1<<bit, 1<<bit+1)
	}
	return list
}

func TestUint32IsExact(t *testing.T) {
	for _, d := range divisors(32) {
		by := NewUint32(d)
		for _, n := range near(uint64(d), math.MaxUint32) {
			if got := (n*uint64(by.inverse)>>32 + n) >> by.shift; got != n/uint64(d) {
				t.Errorf("%d/%d is %d", n, d, got)
			}
		}
	}
}

func TestInt64IsAtMostOneShort(t *testing.T) {
	for _, d := range divisors(63) {
		for _, n := range near(uint64(d), math.MaxInt64) {
			if got, _ := bits.Mul64(n, NewInt64(d).inverse); n/uint64(d)-got > 1 {
				t.Errorf("%d/%d is %d", n, d, got)
			}
		}
	}
}
