package fileio

import (
	"math"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
)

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
