package role

import (
	"fmt"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// timeKeys name a moment, the first most surely. A name such as "watch_time" may be a duration.
var timeKeys = [][]string{
	strings.Fields("time timestamp ts datetime date unixtime unixtimestamp eventtime eventdate"),
	strings.Fields("created createdat createdon createdtime createddate creationtime creationdate"),
	strings.Fields("year since"),
}

// AsLinks finds the time and the split among the features that [Columns.AsEdges] has left, for
// edges that are to be predicted. Errors start with path.
func (c *Columns) AsLinks(given Given, path string) error {
	if c.Header == nil {
		return nil
	}
	for _, k := range c.All(Feature) {
		if !c.Categorical[k] && !slices.ContainsFunc(given.Features, func(name string) bool { return Lower(name) == Lower(c.Name(k)) }) {
			c.Roles[k] = open
		}
	}
	defer c.finish()
	for _, k := range c.called(labelKeys[0]...) {
		if c.sampled(k, isFlag) {
			return errs.In(path, c.Doubt(fmt.Sprintf("the column %s may mark pairs that are no edges, and every row is taken for one: take such rows out", c.quote(k)),
				Given{Ignore: []string{c.Name(k)}}))
		}
		c.Roles[k] = Ignored
	}
	if err := c.findTime(); err != nil {
		return errs.In(path, err)
	}
	return findSplit([]NodeFile{{Columns: c, Path: path}})
}

func (c *Columns) findTime() error {
	rank := func(k int) int {
		n := c.names[k]
		if !c.sampled(k, table.IsNumber) && !c.sampled(k, table.IsDate) {
			return -1
		}
		if i := slices.IndexFunc(timeKeys, func(keys []string) bool { return slices.Contains(keys, n.key) }); i >= 0 {
			return i
		}
		if last := len(n.words) - 1; last >= 0 && n.words[last] == "at" || n.has("timestamp", "datetime") {
			return 1
		}
		return -1
	}
	for i := range timeKeys {
		switch found := c.where(func(k int) bool { return rank(k) == i }); {
		case c.Of(Time) >= 0:
		case len(found) > 1:
			return c.Doubt(fmt.Sprintf("the time may be %s or %s", c.quote(found[0]), c.quote(found[1])), Given{Time: c.Name(found[0])}, Given{Time: c.Name(found[1])})
		default:
			c.set(Time, found...)
		}
	}
	return nil
}
