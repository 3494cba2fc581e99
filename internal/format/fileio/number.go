package fileio

import (
	"math"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
)

// AppendNumber appends the digits that value needs to be read back exactly. It writes
// +Inf as inf, because not every reader takes the plus sign.
func AppendNumber[T num.Float](text []byte, value T) []byte {
	v := num.Widen(value)
	if math.IsInf(v, 1) {
		return append(text, "inf"...)
	}
	return strconv.AppendFloat(text, v, 'g', -1, 8*num.TypeOf[T]().Compute().Size())
}

// CheckExact refuses text that is a whole number, in digits, other than the v that
// it was read as.
func CheckExact[S string | []byte](text S, v float64) error {
	if math.Abs(v) < 1<<53 {
		return nil
	}
	digits := strings.TrimLeft(string(text), "+-0")
	if strings.Trim(digits, "0123456789") != "" || digits == strconv.FormatFloat(math.Abs(v), 'f', 0, 64) {
		return nil
	}
	return Inexact(string(text))
}

// Inexact is the error about a whole number that float64 would round.
func Inexact(number any) error {
	return errs.Argument("the whole number %v is past 2^53, and would be rounded", number)
}
