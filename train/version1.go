package train

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// migrate returns the preparation that a checkpoint of version 1 stands for. That has
// numbers for features, and weights as they are. Only the command noted the direction.
func migrate(run []byte, features int, metadata map[string]string) (p preparation, err error) {
	var old struct {
		Scaling scaling  `json:"scaling"`
		Columns []string `json:"columns"`
	}
	err = json.Unmarshal(run, &old)
	p = preparation{encoding: encoding{numberColumns(old.Columns, max(features, 0)), old.Scaling}, WeightUnit: 1}
	if directed, unknown := strconv.ParseBool(metadata["directed"]); unknown == nil {
		p.Directed = &directed
	}
	return p, err
}

// beganInVersion1 stays true when such a run is resumed and saved again.
func (d *description) beganInVersion1() bool { return d.Preparation.Weighted == nil }

// sameNames allows for version 1, which stored the labels 007 and +1 as 7 and 1.
func (d *description) sameNames(given, stored []string) bool {
	return slices.EqualFunc(given, stored, func(a, b string) bool { return a == b || d.beganInVersion1() && plain(a) == plain(b) })
}

// hasData tells whether the run was trained on the data that sum makes a digest of. If the run has
// the digest that version 1 made of that data, it gets today's in its place.
func (d *description) hasData(sum func(featureHash) string) bool {
	today := sum(digest.addFeatures)
	if today != d.Data && d.beganInVersion1() && sum(addFeaturesAsVersion1) == d.Data {
		d.Data = today
	}
	return today == d.Data
}

// addFeaturesAsVersion1 hashes dense features in one piece, as runs without a fanout did.
func addFeaturesAsVersion1(d digest, x *dataset.Features) {
	if x == nil || x.Sparse != nil {
		d.addFeatures(x)
		return
	}
	_, cols := x.Dims()
	addNumbers(d, []int32{int32(cols)})
	addNumbers(d, storedRange(x, 0, storedCount(x), nil))
}

// The release that wrote version 1 took the first of these columns of the edges for the weight,
// and also a lone further column of numbers, unless it was one of the second. The third were
// its names for the relation.
var (
	wasWeight   = regexp.MustCompile(`^(weights|edgeweight|w|value)$`)
	neverWeight = regexp.MustCompile(`^(|unnamed\d*|id|edgeid|index|key|label|class|type|kind|ts|time|timestamp|date|year)$`)
	wasRelation = regexp.MustCompile(`^(relation|relationtype|rel|predicate|edgetype|etype)$`)
	punctuation = regexp.MustCompile(`[ _:.-]`)
)

func formerName(c dataset.Column) string { return punctuation.ReplaceAllString(plain(c.Name), "") }

func isWord(name string) bool {
	_, err := strconv.ParseFloat(name, 64)
	return err != nil
}

// checkFormerWeight refuses a graph with a column that such a run may have had as its weights.
func (d *description) checkFormerWeight(g *dataset.Graph) error {
	if _, _, weights := g.Adjacency.Raw(); !d.beganInVersion1() || weights != nil {
		return nil
	}
	var further []dataset.Column
	for _, c := range g.Columns {
		if c.Role == dataset.Relation && g.Relations != nil && !slices.ContainsFunc(g.Relations.Names, isWord) {
			c.Kind = dataset.Number
		}
		if c.Role == dataset.EdgeFeature || c.Role == dataset.Relation && c.Kind == dataset.Number && !wasRelation.MatchString(formerName(c)) {
			further = append(further, c)
		}
	}
	for _, c := range further {
		name := formerName(c)
		if c.Kind == dataset.Number && (wasWeight.MatchString(name) || len(further) == 1 && !neverWeight.MatchString(name)) && digestEdges(g).String() != d.Graph {
			return errs.Argument("the release that began this run may have taken the column %[1]s of the edges for their weight, and this one does not: "+
				"give the edges `weight: %[1]s` in graph.yaml if the model was trained with it, and else `ignore: [%[1]s]`", shown(c.Name))
		}
	}
	return nil
}

// inOtherForm returns g with dense features for sparse ones, or the reverse. Columns that
// version 1 left unread can decide the form in which a folder's features are loaded.
func inOtherForm(g *dataset.Graph) (_ *dataset.Graph, err error) {
	_, width := g.Features.Dims()
	moves := make([]move, width)
	for j := range moves {
		moves[j].to = j
	}
	other := *g
	other.Features, err = rebuild(g.Features, width, g.Features.Sparse == nil, moves)
	return &other, err
}
