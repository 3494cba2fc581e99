package dataset

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/role"
	"github.com/edgewise-go/edgewise/internal/format/table"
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
	return text, nil
}

// tidy writes a whole number such as 7.0 as 7. Anything else, 007 too, stays as it is.
func tidy(name string) string {
	if strings.ContainsAny(name, ".,eE") {
		if n, ok := table.Whole(name); ok {
			return strconv.FormatInt(n, 10)
		}
	}
	return name
}

// plainName drops what spreadsheets and people change in a name without meaning to.
func plainName(name string) string {
	return role.Lower(strings.TrimLeft(strings.TrimSuffix(norm.NFKC.String(name), "."), "+0"))
}

// unseenDifference explains two names that a message would show alike.
func unseenDifference(a, b string) string {
	if norm.NFC.String(a) != norm.NFC.String(b) {
		return ""
	}
	return " (their accents are composed differently, as Unicode's NFC and NFD)"
}

func plainID(cell string) string {
	if cell == "" {
		return "\n" // which no id is, where the plain form of 0 is empty
	}
	return plainName(tidy(cell))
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
