package role

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// AsEdges gives the columns of a list of edges their roles.
//
// Without a header they are the source, the target and perhaps the weight. Under one
// they go by their names, and only two lone columns by their places.
func (c *Columns) AsEdges(given Given) error {
	if c.Width == 1 {
		return errs.Argument("it has one column, and an edge list has a source and a target on each line")
	}
	if c.Header == nil && c.startsWithNames() {
		c.TakeHeader()
	}
	absent, err := c.give(given)
	switch {
	case err != nil:
		return err
	case absent != nil:
		return c.errAbsent(absent[0])
	case c.Header == nil:
		err = c.edgesByPlace()
	default:
		err = c.edgesByName()
	}
	c.finish()
	return err
}

func (c *Columns) edgesByPlace() error {
	rest := c.where(func(int) bool { return true })
	if c.Of(Source) < 0 && c.Of(Target) < 0 && len(rest) >= 2 && len(rest) <= 3 {
		c.Roles[rest[0]], c.Roles[rest[1]], rest = Source, Target, rest[2:]
	}
	switch {
	case c.Of(Source) < 0 || c.Of(Target) < 0:
		return c.findEnds()
	case c.Of(Weight) >= 0 || len(rest) != 1 || c.Width != 3:
	case c.Numeric[rest[0]] || len(c.Sample) > 0 && (strings.HasPrefix(c.Sample[0][rest[0]], "{") || strings.EqualFold(c.Sample[0][rest[0]], "nan")):
		c.Roles[rest[0]] = Weight
	default:
		return c.Doubt(fmt.Sprintf("column %d holds no weights, and no header such as source,target,relation says what it is", rest[0]+1),
			Given{Ignore: []string{c.Name(rest[0])}})
	}
	return nil
}

func (c *Columns) edgesByName() error {
	c.takeStatedRoles(Source, Target, Relation)
	var err error
	if c.Width > 2 {
		c.set(Split, c.called("split")...)
		c.set(Direction, c.where(func(k int) bool { return c.names[k].key == "type" && c.sampled(k, isDirection) })...)
		err = cmp.Or(
			c.takeOne(Weight, []string{"weight"}, strings.Fields("weights edgeweight w value")),
			c.takeOne(Relation, []string{"relation"}, strings.Fields("relationtype relationid rel relid reltype predicate edgetype etype")))
	}
	if err == nil {
		err = c.findEnds()
	}
	if err != nil {
		return err
	}
	// In a triple such as h,r,t the relation stands between the ends.
	if between := c.called("r", "p"); c.Of(Relation) < 0 && len(between) == 1 && slices.Contains([]string{"h", "s"}, c.names[c.Of(Source)].key) {
		c.set(Relation, between...)
	}
	c.set(Ignored, c.called("id", "edgeid", "key")...)
	return nil
}

// takeOne gives a role to the column with a key of the first list that any has.
func (c *Columns) takeOne(role Role, keys ...[]string) error {
	for _, keys := range keys {
		switch found := c.called(keys...); {
		case c.Of(role) >= 0:
		case len(found) > 1:
			return c.Doubt(fmt.Sprintf("the %s may be %s or %s", role, c.quote(found[0]), c.quote(found[1])),
				Given{Ignore: []string{c.Name(found[1])}}, Given{Ignore: []string{c.Name(found[0])}})
		default:
			c.set(role, found...)
		}
	}
	return nil
}

func isDirection(cell string) bool { return IsUndirected(cell) || strings.EqualFold(cell, "directed") }

// IsUndirected reads a cell of a [Direction], as Gephi writes it.
func IsUndirected(cell string) bool {
	return strings.EqualFold(cell, "undirected") || strings.EqualFold(cell, "mutual")
}

// CheckNoWeightIsLost is for a reader that leaves features out. It refuses a list
// without weights that has a column of numbers which may be them.
func (c *Columns) CheckNoWeightIsLost() error {
	for k, n := range c.names {
		if c.Roles[k] == Feature && c.Of(Weight) < 0 && c.sampled(k, table.IsNumber) && !n.isTime() && !n.has("id", "type", "kind", "label", "class") {
			return c.Doubt("the column "+c.quote(k)+" may be the weight or not", Given{Weight: c.Name(k)}, Given{Ignore: []string{c.Name(k)}})
		}
	}
	return nil
}
