package dataset

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/fileio"
	"github.com/edgewise-go/edgewise/internal/table"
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
	name, err := canonical(what, text)
	if err != nil {
		return 0, err
	}
	return v.add(name), nil
}

// canonical returns a word as it is, and a whole number in its shortest form.
func canonical(what, text string) (string, error) {
	if n, ok := wholeNumber(text); ok {
		return strconv.Itoa(n), nil
	}
	// A fraction is a quantity, and a class for each value is never what is meant.
	if _, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64); text == "" || err == nil && strings.ContainsAny(text, "0123456789") {
		return "", errs.Argument("the %s is %s, want a word or a whole number", what, fileio.Quote(text))
	}
	return norm.NFC.String(text), checkUTF8(what, text)
}

// plainName drops what spreadsheets and people change in a name without meaning to.
func plainName(name string) string {
	return strings.ToLower(strings.TrimLeft(strings.TrimSuffix(norm.NFKC.String(name), "."), "+0"))
}

func checkUTF8(what, text string) error {
	if !utf8.ValidString(text) {
		return errs.Argument("the %s %s is not UTF-8; save the file as that", what, fileio.Quote(text))
	}
	return nil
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
	type key struct {
		word  int // 0 for a number
		value int64
		name  string
	}
	keys := make([]key, len(v.names))
	for k, name := range v.names {
		keys[k] = key{1, 0, name}
		if value, ok := table.Whole(name); ok {
			keys[k] = key{0, value, name}
		}
	}
	slices.SortFunc(keys, func(a, b key) int {
		return cmp.Or(a.word-b.word, cmp.Compare(a.value, b.value), strings.Compare(a.name, b.name))
	})
	var names []string
	for _, key := range keys {
		names = append(names, key.name)
	}
	return names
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

// wholeNumber is table.Whole for a number that fits an int.
func wholeNumber(text string) (int, bool) {
	n, ok := table.Whole(text)
	return int(n), ok && int64(int(n)) == n
}
