package mtx

import (
	"encoding/binary"
	"math"
	"math/bits"
)

const (
	maxDigits   = 19 // fit in 64 bits
	maxExponent = 27 // is the greatest power of 5 that does
)

var powersOf5 = func() (powers [maxExponent + 1]uint64) {
	powers[0] = 1
	for k := 1; k < len(powers); k++ {
		powers[k] = 5 * powers[k-1]
	}
	return powers
}()

// cutDigits appends the decimal digits of text from k on to v, and returns where they
// end. Past 64 bits v wraps around.
func cutDigits(text []byte, k int, v uint64) (uint64, int) {
	// Eight bytes at a time, so that a number's length costs no wrong guess of a branch.
	for k+8 <= len(text) {
		const each = 0x0101010101010101
		word := binary.LittleEndian.Uint64(text[k:]) ^ '0'*each
		n := bits.TrailingZeros64((word+(0x80-10)*each|word)&(0x80*each)) / 8
		word <<= uint(64 - 8*n)
		word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
		word = (word*100 + word>>16) & 0x0000ffff0000ffff
		word = (word*10000 + word>>32) & 0xffffffff
		v, k = v*powersOf5[n]<<n+word, k+n
		if n < 8 {
			return v, k
		}
	}
	for ; k < len(text) && text[k]-'0' <= 9; k++ {
		v = 10*v + uint64(text[k]-'0')
	}
	return v, k
}

// cutDecimal reads a number in the usual notation off the front of text, rounded once
// to float64, or to float32 if single. It returns its length, or 0 to leave a rare
// one to strconv, which takes several times as long.
func cutDecimal(text []byte, single bool) (v float64, length int) {
	if len(text) == 0 {
		return 0, 0
	}
	start := 0
	if text[0] == '-' {
		start = 1
	}
	mantissa, k := cutDigits(text, start, 0)
	digits, exponent := k-start, 0
	if k < len(text) && text[k] == '.' {
		point := k
		mantissa, k = cutDigits(text, point+1, mantissa)
		exponent = point + 1 - k
		digits -= exponent
	}
	if digits == 0 || digits > maxDigits {
		return 0, 0
	}
	if k+2 < len(text) && text[k]|0x20 == 'e' {
		sign := 1
		if k++; text[k] == '-' {
			sign, k = -1, k+1
		} else if text[k] == '+' {
			k++
		}
		first, power := k, 0
		for ; k < len(text) && text[k]-'0' <= 9 && k < first+3; k++ {
			power = 10*power + int(text[k]-'0')
		}
		if k == first {
			return 0, 0
		}
		exponent += sign * power
	}
	if max(exponent, -exponent) > maxExponent || k < len(text) && !isSpace(text[k]) {
		return 0, 0
	}
	v = scale(mantissa, exponent, single)
	return math.Float64frombits(math.Float64bits(v) | uint64(start)<<63), k
}

// scale returns m·10^e, correctly rounded. It finds the top bits of m·5^e exactly, sets
// the lowest if any below is set, and lets the conversion from an integer round.
func scale(m uint64, e int, single bool) float64 {
	if m == 0 {
		return 0
	}
	five := powersOf5[max(e, -e)]
	mShift, fiveShift := bits.LeadingZeros64(m), bits.LeadingZeros64(five)
	m, five = m<<mShift, five<<fiveShift
	var top, rest uint64
	if e < 0 {
		top, rest = bits.Div64(m>>2, m<<62, five)
		e += fiveShift - mShift - 62
	} else {
		top, rest = bits.Mul64(m, five)
		top, rest = top>>1, rest|top&1
		e += 65 - fiveShift - mShift
	}
	sticky := int64(top | min(rest, 1))
	v := float64(sticky)
	if single {
		v = float64(float32(sticky))
	}
	return v * math.Float64frombits(uint64(1023+e)<<52)
}
