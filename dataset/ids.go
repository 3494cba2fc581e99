package dataset

import (
	"slices"
	"unicode/utf8"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// idBytes is about the memory that an id takes until its node is found.
const idBytes = 200

// idList is the ids that a file gives its nodes. It has none if it gives only rows.
type idList struct {
	path   string
	ids    []string
	lines  []int   // where each first appears
	nodes  []int32 // of each, once they are matched
	locate func(line int, err error) error
}

// at puts the place of the k-th id in front of err.
func (l *idList) at(k int, err error) error { return errs.In(l.path, l.locate(l.lines[k], err)) }

// numbers returns the ids' values, or nil unless all are whole numbers.
func numbers(ids []string) []int64 {
	values := make([]int64, len(ids))
	for k, id := range ids {
		var ok bool
		if values[k], ok = table.Whole(id); !ok {
			return nil
		}
	}
	return values
}

// span returns how many rows the ids need if they are numbers of rows, from 0 or else from 1.
func (l *idList) span() int {
	values := numbers(l.ids)
	if len(values) == 0 {
		return len(l.ids)
	}
	return int(slices.Max(values) + 1 - min(slices.Min(values), 1))
}

// tidyIDs turns 7.0 into 7 if all the ids are whole numbers.
func tidyIDs(ids []string) {
	for k := range numbers(ids) {
		ids[k] = tidy(ids[k])
	}
}

// checkOneLineEach is for a file with a line for each node.
func (l *idList) checkOneLineEach() error {
	tidyIDs(l.ids)
	first := make(map[string]int, len(l.ids))
	for k, id := range l.ids {
		if id == "" {
			return l.at(k, errs.Argument("the node is missing"))
		}
		if line, ok := first[id]; ok {
			return l.at(k, errs.Argument("node %s is listed twice, first on line %d", fileio.Quote(id), line))
		}
		first[id] = l.lines[k]
	}
	return nil
}

// checkWithin refuses an id that all does not have.
func (l *idList) checkWithin(all *idList, what string) error {
	if k, _ := l.missingFrom(all); k >= 0 {
		return l.at(k, errs.Shape("there is no node %s in %s, which %s", fileio.Quote(l.ids[k]), all.path, what))
	}
	return nil
}

// missingFrom returns the first of the ids that all the others lack, or -1, and how many they do.
func (l *idList) missingFrom(others ...*idList) (first, missing int) {
	has := make(map[string]bool, len(l.ids))
	for _, other := range others {
		for _, id := range other.ids {
			has[id] = true
		}
	}
	first = -1
	for k, id := range slices.Backward(l.ids) {
		if !has[id] {
			first, missing = k, missing+1
		}
	}
	return first, missing
}

// checkSpellings refuses ids such as 007 and 7, or Ann and ann, unless one of the first
// lists, which have a line for each node, shows that they are two by having both.
func checkSpellings(lists []*idList, ofNodes int) error {
	type place struct{ list, k int }
	first, seen := map[string]place{}, map[string]bool{}
	for i, l := range lists {
		for k, id := range l.ids {
			plain := plainName(id)
			p, ok := first[plain]
			switch {
			case !ok:
				first[plain] = place{i, k}
			case !seen[id] && (p.list != i || i >= ofNodes):
				other := lists[p.list]
				return l.at(k, errs.Argument("the node %s may be %s of %s, line %d%s: write them alike, or list both in nodes.csv",
					fileio.Quote(id), fileio.Quote(other.ids[p.k]), other.path, other.lines[p.k], unseenDifference(id, other.ids[p.k])))
			}
			seen[id] = true
		}
	}
	return checkOneEncoding(lists)
}

// checkOneEncoding refuses files whose accented ids cannot match, as they are compared as bytes.
func checkOneEncoding(lists []*idList) error {
	var legacy, unicode *idList
	k := 0
	for _, l := range lists {
		if i := slices.IndexFunc(l.ids, func(id string) bool { return !utf8.ValidString(id) }); i >= 0 {
			legacy, k = l, i
		} else if slices.ContainsFunc(l.ids, func(id string) bool { return utf8.RuneCountInString(id) < len(id) }) {
			unicode = l
		}
	}
	if legacy == nil || unicode == nil {
		return nil
	}
	return legacy.at(k, errs.Argument("the node %s is not UTF-8, as those of %s are: save both files alike", fileio.Quote(legacy.ids[k]), unicode.path))
}
