package edgelist

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/table"
)

// What a header may call each column, once spaces and punctuation are dropped.
var (
	sourceNames = strings.Fields("source src from sourceid srcid fromid sourcenode fromnode fromnodeid " +
		"node1 id1 u row head subject")
	targetNames = strings.Fields("target dst dest destination to tgt targetid dstid toid targetnode tonode tonodeid " +
		"node2 id2 v col column tail object")
	weightNames   = strings.Fields("weight weights edgeweight w value")
	relationNames = strings.Fields("relation relationtype rel predicate edgetype etype")

	// notWeight matches the columns that hold numbers, and are no weights.
	notWeight = regexp.MustCompile(`^(|unnamed\d*|id|edgeid|index|key|label|class|type|kind|ts|time|timestamp|date|year)$`)

	punctuation = strings.NewReplacer(" ", "", "_", "", "-", "", ":", "", ".", "")
	konect      = regexp.MustCompile(`^(sym|asym|bip)\s+\w+$`)
)

// columns says where each part of an edge is, or has -1.
type columns struct {
	source, target, weight, relation int
	ignored                          []string
}

func isHeader(names []string) bool {
	has := func(known []string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(known, punctuation.Replace(name)) })
	}
	return has(sourceNames) && has(targetNames)
}

func findColumns(t *table.Table) (columns, error) {
	switch {
	case t.Width == 0:
		return columns{}, nil
	case t.Width == 1:
		return columns{}, errs.Argument("it has one column, and an edge list has a source and a target on each line")
	case t.Header == nil:
		return columnsByPlace(t)
	}
	return columnsByName(t)
}

func columnsByPlace(t *table.Table) (columns, error) {
	c := columns{source: 0, target: 1, weight: -1, relation: -1}
	if t.Width > 2 {
		c.weight = 2
	}
	if t.Width == 4 && slices.ContainsFunc(t.Comments, konect.MatchString) {
		c.ignored = []string{"timestamp"}
	} else if t.Width > 3 {
		return c, errs.Argument("it has %d columns and no header; if it is an edge list, add one that names source, target and any weight", t.Width)
	}
	return c, nil
}

func columnsByName(t *table.Table) (c columns, err error) {
	written := slices.Clone(t.Header)
	for k, name := range t.Header {
		t.Header[k] = punctuation.Replace(name)
	}
	// The first name of each kind wins, so that a "value" may stand beside a "weight".
	find := func(names []string) int {
		if slices.Contains(t.Header, names[0]) {
			names = names[:1]
		}
		column, columnErr := t.Column(names...)
		err = cmp.Or(err, columnErr)
		return column
	}
	c = columns{source: find(sourceNames), target: find(targetNames), weight: find(weightNames), relation: find(relationNames)}
	var others []int // which may be a source, a target or a weight
	for k, name := range t.Header {
		switch {
		case k == c.source, k == c.target, k == c.weight, k == c.relation:
		case k == 0 && (name == "" || strings.HasPrefix(name, "unnamed")) && t.Width > 2: // pandas' row numbers
		default:
			others = append(others, k)
		}
	}
	for _, end := range []*int{&c.source, &c.target} {
		if *end < 0 && len(others) > 0 && t.Width <= 4 && (t.Width == 2 || !notWeight.MatchString(t.Header[others[0]])) {
			*end, others = others[0], others[1:]
		}
	}
	if c.source < 0 || c.target < 0 {
		return c, cmp.Or(err, errs.Argument("the header %.80q does not say which columns are the source and the target: name them so", written))
	}
	if c.weight < 0 && len(others) == 1 && t.Numeric[others[0]] && !notWeight.MatchString(t.Header[others[0]]) {
		c.weight, others = others[0], nil
	}
	for _, k := range others {
		c.ignored = append(c.ignored, cmp.Or(written[k], strconv.Itoa(k+1)))
	}
	return c, err
}
