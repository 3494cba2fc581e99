package role

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/format/table"
)

// opposites are the words by which the names of an edge's two ends differ. The plain
// ones mean ends wherever they stand. The others also tell two of anything apart.
var opposites = []struct {
	sources, targets []string
	plain            bool
}{
	{strings.Fields("source src from origin"), strings.Fields("target tgt dst dest destination to"), true},
	{[]string{"head"}, []string{"tail"}, true},
	{[]string{"subject"}, []string{"object"}, true},
	{[]string{"sender"}, []string{"receiver", "recipient"}, true},
	{[]string{"row"}, []string{"col", "column"}, true},
	{[]string{"u"}, []string{"v"}, false},
	{[]string{"i"}, []string{"j"}, false},
	{[]string{"h", "s"}, []string{"t", "o"}, false},
	{[]string{"start"}, []string{"end"}, false},
	{[]string{"0"}, []string{"1"}, false},
	{[]string{"1"}, []string{"2"}, false},
	{[]string{"a"}, []string{"b"}, false},
	{[]string{"x"}, []string{"y"}, false},
}

// nodeWords say of a column only that it holds nodes.
var nodeWords = strings.Fields("node nodeid id vertex")

// pair is two columns whose names differ by opposite words, as "user_a" and "user_b" do.
type pair struct {
	source, target int
	plain          bool // the words are
	certain        bool // the names mean nodes, and nothing else
}

func findPairs(names []name, columns []int) (pairs []pair) {
	for _, o := range opposites {
		stems := func(sides []string) map[string]int {
			found := map[string]int{}
			for _, k := range slices.Backward(columns) {
				if n := names[k].spaced(sides); n.has(sides...) && !n.isTime() {
					found[strings.Join(n.without(slices.Concat(sides, nodeWords)...), "")] = k
				}
			}
			return found
		}
		targets, start := stems(o.targets), len(pairs)
		for stem, source := range stems(o.sources) {
			if target, ok := targets[stem]; ok && target != source {
				pairs = append(pairs, pair{source, target, o.plain, stem == "" && (o.plain || names[source].has(nodeWords...))})
			}
		}
		slices.SortFunc(pairs[start:], func(a, b pair) int { return a.source - b.source })
	}
	return pairs
}

// spaced parts a name such as "fromnodeid", which has no capitals to show its words.
func (n name) spaced(sides []string) name {
	for _, side := range sides {
		if rest, ok := strings.CutPrefix(n.key, side); ok && slices.Contains(nodeWords, rest) && len(side) > 1 {
			return name{words: []string{side, rest}}
		}
	}
	return n
}

func parseNames(row []string) (names []name, columns []int) {
	for k, written := range row {
		names, columns = append(names, parseName(written)), append(columns, k)
	}
	return names, columns
}

// IsEdgeHeader returns a test of whether a row can only be the header of a list of edges.
func IsEdgeHeader(given Given) func(row []string) bool {
	return func(row []string) bool {
		names, columns := parseNames(row)
		return given.namedIn(row) || slices.ContainsFunc(names, func(n name) bool { return n.role == Source }) ||
			slices.ContainsFunc(findPairs(names, columns), func(p pair) bool { return p.plain })
	}
}

// startsWithNames tells whether the first row of a table of words has names of columns,
// such as "user1,user2", and no other row has anything like them.
func (c *Columns) startsWithNames() bool {
	if len(c.Sample) < 2 || slices.ContainsFunc(c.Sample[0], table.IsNumber) {
		return false
	}
	names, columns := parseNames(c.Sample[0])
	for _, row := range c.Sample[1:] {
		for _, cell := range row {
			if slices.ContainsFunc(names, parseName(cell).isLike) {
				return false
			}
		}
	}
	return findPairs(names, columns) != nil || sameKind(names[0], names[1]) || names[0].has("id") && names[1].has("id")
}

// isLike tells whether two names differ by no more than a number or a letter at the end.
func (n name) isLike(other name) bool {
	stem := func(words []string) []string {
		if last := len(words) - 1; last >= 0 && (len(words[last]) == 1 || table.IsNumber(words[last])) {
			return words[:last]
		}
		return words
	}
	return n.key != "" && slices.Equal(stem(n.words), stem(other.words))
}

// findEnds sets the source and the target, once the columns that can be neither have roles.
func (c *Columns) findEnds() error {
	rest := c.where(func(k int) bool { return !c.names[k].isTime() && (c.Width == 2 || !c.countsRows(k)) })
	source, target := c.Of(Source), c.Of(Target)
	pairs := findPairs(c.names, rest)
	if others := slices.DeleteFunc(slices.Clone(rest), c.isQuantity); len(others) == 2 && pairs == nil {
		rest = others
	}
	certain := slices.IndexFunc(pairs, func(p pair) bool { return p.certain })
	switch {
	case source >= 0 && target >= 0:
	case source >= 0 && len(rest) == 1:
		target = rest[0]
	case target >= 0 && len(rest) == 1:
		source = rest[0]
	case source >= 0 || target >= 0:
		return c.doubtEnds(rest)
	case certain >= 0:
		source, target = pairs[certain].source, pairs[certain].target
	case len(pairs) == 1 && (pairs[0].plain || len(rest) < 4):
		source, target = pairs[0].source, pairs[0].target
	case len(rest) == 2:
		if source, target = rest[0], rest[1]; c.names[source].has(opposites[0].targets...) || c.names[target].has(opposites[0].sources...) {
			source, target = target, source
		}
	default:
		return c.doubtEnds(rest)
	}
	c.Roles[source], c.Roles[target] = Source, Target
	return nil
}

// quantities are the last words of names that measure an edge, and so are neither of its ends.
var quantities = strings.Fields("rating ratings stars score amount price quantity qty count plays clicks duration distance")

func (c *Columns) isQuantity(k int) bool {
	words := c.names[k].words
	return len(words) > 0 && slices.Contains(quantities, words[len(words)-1])
}

// countsRows tells whether a column is an index with a new number in each of the first rows.
func (c *Columns) countsRows(k int) bool {
	seen := map[string]bool{}
	return c.isIndex(k) && (len(c.Sample) == 0 || c.sampled(k, func(cell string) bool {
		_, whole := table.Whole(cell)
		again := seen[cell]
		seen[cell] = true
		return whole && !again
	}))
}

func (c *Columns) doubtEnds(candidates []int) error {
	candidates = append(candidates, 0, 1)
	var fix Given
	for _, end := range []struct {
		role   Role
		column *string
	}{{Source, &fix.Source}, {Target, &fix.Target}} {
		k := c.Of(end.role)
		if k < 0 {
			k, candidates = candidates[0], candidates[1:]
		}
		*end.column = c.Name(k)
	}
	reason := fmt.Sprintf("it has %d columns and no header to say which are the source and the target", c.Width)
	if c.Header != nil {
		reason = fmt.Sprintf("the header %.30q does not say which columns are the source and the target", c.Header[:min(c.Width, 20)])
	}
	if c.Width > 8 && !slices.Contains(c.Numeric[1:], false) || c.Header == nil && c.Width > 4 {
		reason += ". A matrix, a 2×E array or an adjacency list is not read from such text: write one edge in each row"
	}
	return c.Doubt(reason, fix)
}

// OneKind tells whether the names of two columns show that they hold one kind of id,
// as "user_id" and "friend_id" do, and "user_id" and "item_id" do not.
func (c *Columns) OneKind(source, target int) bool {
	if a, b := c.names[source], c.names[target]; a.role == Source {
		return a.space == b.space
	}
	return c.Header == nil || findPairs(c.names, []int{source, target}) != nil || sameKind(c.names[source], c.names[target])
}

// relatives name a node by what it is to another of its kind.
var relatives = strings.Fields("friend neighbor neighbour other parent child follows contact partner manager")

func sameKind(a, b name) bool {
	general := slices.Concat(nodeWords, opposites[0].sources, opposites[0].targets, strings.Fields("name code key number no idx index"))
	x, y := a.without(general...), b.without(general...)
	// As in "follower" and "followee", or "citing" and "cited".
	verb := func(words []string) string {
		for _, ending := range []string{"er", "or", "ee", "ing", "ed"} {
			if stem, ok := strings.CutSuffix(strings.Join(words, ""), ending); ok {
				return stem
			}
		}
		return ""
	}
	return a.has(relatives...) || b.has(relatives...) || len(x)+len(y) == 0 || name{words: x}.has(y...) || verb(x) == cmp.Or(verb(y), "?")
}
