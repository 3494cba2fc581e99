package train

import (
	"slices"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
)

// pair is a column of training, and the one of another graph that stands for it.
type pair struct{ trained, given column }

// pairColumns finds each column of training among the given ones, and returns the rest of those.
func pairColumns(trained, given []column) (pairs []pair, further []column, err error) {
	namelessTrained, trained := partByName(trained)
	namelessGiven, given := partByName(given)
	pairs, absent, further := pairByName(trained, given)
	switch {
	case len(absent) == 0 && len(namelessTrained) == 0:
		return pairs, slices.Concat(namelessGiven, further), nil
	case len(absent) == 0 && len(namelessGiven) > 0:
	case len(absent) == 0: // Only the features' own file, whole, can stand for a matrix.
		if own := firstFile(given); len(firstFile(further)) == len(own) && len(own) > 0 && further[0].File == own[0].File {
			namelessGiven, further = own, further[len(own):]
		}
	case len(namelessTrained) == 0 && len(namelessGiven) > 0 && len(absent) == len(firstFile(trained)) && absent[len(absent)-1].File == trained[0].File:
		namelessTrained = absent
	default:
		return nil, nil, refuseAbsent(absent, further)
	}
	if have, want := count(namelessGiven), count(namelessTrained); have != want {
		return nil, nil, errs.Shape("the graph has %d features, and the model was trained on %d, which lack the names to be matched by", have, want)
	}
	namelessGiven = splitMatrices(namelessGiven)
	for k, c := range splitMatrices(namelessTrained) {
		pairs = append(pairs, pair{c, namelessGiven[k]})
	}
	return pairs, further, nil
}

// partByName sets apart a matrix, or the columns of a first file that only numbers them.
func partByName(columns []column) (nameless, named []column) {
	own := firstFile(columns)
	numbered := len(own) > 0
	for k, c := range own {
		first, _ := strconv.Atoi(own[0].Name)
		numbered = numbered && first <= 2 && c.Name == strconv.Itoa(first+k) // The ids may come first.
	}
	for k, c := range columns {
		if c.Kind == dataset.Matrix || numbered && k < len(own) {
			nameless = append(nameless, c)
		} else {
			named = append(named, c)
		}
	}
	return nameless, named
}

func firstFile(columns []column) []column {
	if end := slices.IndexFunc(columns, func(c column) bool { return c.File != columns[0].File }); end >= 0 {
		return columns[:end]
	}
	return columns
}

// pairByName takes the same spelling in the same file before another, and namesakes in their order.
func pairByName(trained, given []column) (pairs []pair, absent, further []column) {
	exact := func(c column) string { return c.File + "/" + c.Name }
	for _, key := range []func(column) string{exact, func(c column) string { return plain(c.Name) }} {
		places, taken := map[string][]int{}, make([]bool, len(given))
		for k, c := range given {
			places[key(c)] = append(places[key(c)], k)
		}
		absent, further = nil, nil
		for _, c := range trained {
			name := key(c)
			if ks := places[name]; len(ks) > 0 {
				pairs, taken[ks[0]], places[name] = append(pairs, pair{c, given[ks[0]]}), true, ks[1:]
			} else {
				absent = append(absent, c)
			}
		}
		for k, c := range given {
			if !taken[k] {
				further = append(further, c)
			}
		}
		trained, given = absent, further
	}
	return pairs, absent, further
}

func refuseAbsent(absent, further []column) error {
	if len(further) == 0 {
		return errs.Argument("the graph lacks columns that the model was trained on: %s", listed(absent))
	}
	return errs.Argument("the graph lacks columns that the model was trained on: %s; it has others: %s", listed(absent), listed(further))
}

// listed names the first few columns.
func listed(columns []column) string {
	const most = 5
	var names []string
	for _, c := range columns[:min(len(columns), most)] {
		names = append(names, fileio.Quote(c.Name))
	}
	if len(columns) > most {
		return strings.Join(names, ", ") + " and " + strconv.Itoa(len(columns)-most) + " more"
	}
	return strings.Join(names, ", ")
}

// count counts each column of a matrix.
func count(columns []column) (n int) {
	for _, c := range columns {
		n += max(c.Size, 1)
	}
	return n
}

func splitMatrices(columns []column) (split []column) {
	for _, c := range columns {
		if c.Kind != dataset.Matrix {
			split = append(split, c)
			continue
		}
		for k := range c.Size {
			split = append(split, column{Column: dataset.Column{Name: strconv.Itoa(k + 1), Kind: dataset.Matrix, Size: 1}, at: c.at + k})
		}
	}
	return split
}
