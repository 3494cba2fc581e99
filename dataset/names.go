package dataset

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/fileio"
)

// vocabulary numbers names as they come.
type vocabulary struct {
	names   []string
	numbers map[string]int32
}

// number returns the number of a word or a whole number, which errors call what.
func (v *vocabulary) number(what, text string) (int32, error) {
	if k, ok := v.numbers[text]; ok {
		return k, nil
	}
	if n, ok := wholeNumber(text); ok {
		return v.add(strconv.Itoa(n)), nil
	}
	// A fraction is a quantity, and a class for each value is never what is meant.
	if _, err := strconv.ParseFloat(text, 64); text == "" || err == nil && strings.ContainsAny(text, "0123456789") {
		return 0, errs.Argument("the %s is %s, want a word or a whole number", what, fileio.Quote(text))
	}
	if !utf8.ValidString(text) {
		return 0, errs.Argument("the %s %s is not UTF-8; save the file as that", what, fileio.Quote(text))
	}
	return v.add(text), nil
}

func (v *vocabulary) add(name string) int32 {
	k, ok := v.numbers[name]
	if !ok {
		if v.numbers == nil {
			v.numbers = map[string]int32{}
		}
		k, name = int32(len(v.names)), strings.Clone(name) // It would keep its whole line alive.
		v.numbers[name], v.names = k, append(v.names, name)
	}
	return k
}

// sorted returns the names in their stable order.
func (v *vocabulary) sorted() []string {
	return slices.SortedFunc(slices.Values(v.names), func(a, b string) int {
		m, aIsNumber := wholeNumber(a)
		n, bIsNumber := wholeNumber(b)
		switch {
		case aIsNumber && bIsNumber:
			return cmp.Compare(m, n)
		case aIsNumber:
			return -1
		case bIsNumber:
			return 1
		}
		return strings.Compare(a, b)
	})
}

// renumber turns v's numbers into places in names, or NoLabel for those not there.
func (v *vocabulary) renumber(numbers []int32, names []string) {
	places := slices.Repeat([]int32{NoLabel}, len(v.names))
	for place, name := range names {
		if k, ok := v.numbers[name]; ok {
			places[k] = int32(place)
		}
	}
	for i, k := range numbers {
		if k != NoLabel {
			numbers[i] = places[k]
		}
	}
}

// wholeNumber also takes "3.0", which pandas writes in a column that has gaps,
// and NumPy's "3.000e+00". It refuses "3.000", which may mean three thousand.
func wholeNumber(text string) (int, bool) {
	if strings.ContainsAny(text, "eE") {
		v, err := strconv.ParseFloat(text, 64)
		return int(v), err == nil && v == math.Trunc(v) && math.Abs(v) <= math.MaxInt32
	}
	n, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
	return n, err == nil
}
