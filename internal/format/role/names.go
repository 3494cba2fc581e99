package role

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// name is that of a column, taken apart.
type name struct {
	words []string // in lower case
	key   string   // the words, joined
	role  Role     // that Neo4j's header states
	space string   // of its ids, in that header
}

var (
	word      = regexp.MustCompile(`[A-Z]*[^\x00-\x60{-\x7f]+|[A-Z]+|\d+`)
	indexName = regexp.MustCompile(`^(unnamed\d*|index|idx|level0|rowid|rownumber)$`)

	neo4j      = regexp.MustCompile(`^(.*):(?:(ID|LABEL|START_ID|END_ID|TYPE|IGNORE)(\(.*\))?|(?i:int|long|float|double|boolean|string|date|datetime))$`)
	neo4jRoles = map[string]Role{"ID": ID, "LABEL": Label, "START_ID": Source, "END_ID": Target, "TYPE": Relation, "IGNORE": Ignored}
)

// Words parts a name such as "userID_2" into its words, in lower case.
func Words(name string) []string {
	words := word.FindAllString(name, -1)
	for k := range words {
		words[k] = Lower(words[k])
	}
	return words
}

func parseName(written string) (n name) {
	if parts := neo4j.FindStringSubmatch(written); parts != nil {
		if n.role, n.space = neo4jRoles[parts[2]], parts[3]; parts[1] != "" {
			written = parts[1]
		}
	}
	n.words = Words(written)
	n.key = strings.Join(n.words, "")
	return n
}

func (n name) has(words ...string) bool {
	return slices.ContainsFunc(n.words, func(w string) bool { return slices.Contains(words, w) })
}

// without returns the other words of n.
func (n name) without(words ...string) []string {
	return slices.DeleteFunc(slices.Clone(n.words), func(w string) bool { return slices.Contains(words, w) })
}

func (n name) isTime() bool {
	return n.has("time", "timestamp", "timeset", "ts", "date", "datetime", "year", "at", "created", "updated", "since")
}

// isRank tells a feature that has each number once, as ids have.
func (n name) isRank() bool { return n.has("rank", "ranking", "position") }

// Lower is strings.ToLower that keeps bytes which are not UTF-8.
func Lower(text string) string {
	if utf8.ValidString(text) {
		return strings.ToLower(text)
	}
	lower := []byte(text)
	for k, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[k] += 'a' - 'A'
		}
	}
	return string(lower)
}

// takeStatedRoles sets those of Neo4j's header, unless the user gave them to others.
func (c *Columns) takeStatedRoles(roles ...Role) {
	for k, n := range c.names {
		if c.Roles[k] == open && (n.role == Ignored || slices.Contains(roles, n.role) && c.Of(n.role) < 0) {
			c.Roles[k] = n.role
		}
	}
}
