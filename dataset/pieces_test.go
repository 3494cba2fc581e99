package dataset_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/errs"
)

var eight = []float32{1, 2, 3, 4, 5, 6, 7, 8}

// rowsFile has some of four rows of two features.
func rowsFile(lo, hi int) string { return npyFile(eight[2*lo:2*hi], hi-lo, 2) }

func halves(values ...float64) []half.Float16 { return gputest.Round[half.Float16](values) }

func TestFeaturesInPieces(t *testing.T) {
	pieces := files{"features.from-0-of-4.npy": rowsFile(0, 1), "features.from-1-of-4.npy": rowsFile(1, 3), "features.from-03-of-4.npy": npyFile([]float64{7, 8}, 1, 2)}
	for _, options := range []dataset.Options{{}, {MapFeatures: true, HalfFeatures: true}} {
		expect(t, "the features", must(dataset.Load(write(t, pieces), options)).Features, &dataset.Features{Dense: rows(2, eight...)})
	}
	for want, second := range map[string]files{
		"no piece has row 2":              {},
		"of features.npy are needed":      {"features.from-3-of-4.npy": rowsFile(3, 4)},
		"the next piece starts at 1":      {"features.from-1-of-4.npy": rowsFile(1, 4)},
		"has the rows up to 5":            {"features.from-2-of-4.npy": rowsFile(1, 4)},
		"are not pieces of one matrix":    {"features.from-2-of-5.npy": rowsFile(2, 4)},
		"another width or type":           {"features.from-2-of-4.npy": npyFile(eight, 2, 4)},
		"must be a matrix in a .npy that": {"features.from-2-of-4.npy": npyFile(eight, 8)},
	} {
		second["features.from-0-of-4.npy"] = rowsFile(0, 2)
		t.Chdir(write(t, second))
		_, err := dataset.Load(".", dataset.Options{MapFeatures: true})
		expectError(t, err, errs.ErrShape, want)
	}
	_, err := dataset.Load(write(t, files{"features.npy": rowsFile(0, 4), "features.from-0-of-4.npy": rowsFile(0, 4)}), dataset.Options{})
	expectError(t, err, errs.ErrArgument, "keep only one")
}

func TestFeaturesStayInHalfPrecision(t *testing.T) {
	values, options := halves(1, 2, 3, 4, 5, 6, 7, 8), dataset.Options{MapFeatures: true, HalfFeatures: true}
	for mapped, changes := range map[bool]files{
		true:  {"features.npy": npyFile(values, 4, 2)},
		false: {"features.from-0-of-4.npy": npyFile(values[:2], 1, 2), "features.from-1-of-4.npy": npyFile(values[2:], 3, 2)},
	} {
		dir := write(t, changes)
		g := must(dataset.Load(dir, options))
		expect(t, "the features", g.Features.Half, &dataset.Half{Rows: 4, Cols: 2, Values: values})
		expect(t, "Mapped", g.Features.Mapped(), mapped)
		expect(t, "Close", g.Close(), nil)
		expect(t, "the features without the option", must(dataset.Load(dir, dataset.Options{MapFeatures: true})).Features.Dense, rows(2, eight...))
	}
	_, err := dataset.Load(write(t, files{"features.npy": npyFile(halves(1, 2, 3, 4, 5, math.Inf(1), 7, 8), 4, 2)}), options)
	expectError(t, err, errs.ErrArgument, "+Inf at row 3, column 2")
}

type oneOfTwo int

func (r oneOfTwo) Rank() int { return int(r) }
func (oneOfTwo) Size() int   { return 2 }

func TestARankReadsOnlyItsRows(t *testing.T) {
	for g := range oneOfTwo(2) {
		lo, hi := 2*g.Rank(), 2*g.Rank()+2
		options := dataset.Options{MapFeatures: true, ShardOver: g}
		spoiled := slices.Repeat([]float32{float32(math.NaN())}, 8)
		copy(spoiled[2*lo:], eight[2*lo:2*hi])
		own := files{"features.from-0-of-4.npy": "spoiled", "features.from-2-of-4.npy": "spoiled"}
		own[[]string{"features.from-0-of-4.npy", "features.from-2-of-4.npy"}[g.Rank()]] = rowsFile(lo, hi)
		for _, changes := range []files{
			{"features.npy": npyFile(spoiled, 4, 2)}, own,
			{"features.from-0-of-4.npy": rowsFile(0, 1), "features.from-1-of-4.npy": rowsFile(1, 4)},
		} {
			graph := must(dataset.Load(write(t, changes), options))
			expect(t, "the features", graph.Features.Dense, rows(2, eight[2*lo:2*hi]...))
			if *graph.Features.Shard != (dataset.Shard{Group: g, First: lo, Nodes: 4}) || graph.Nodes() != 4 {
				t.Errorf("the shard is %+v, of %d nodes", graph.Features.Shard, graph.Nodes())
			}
			expect(t, "Close", graph.Close(), nil)
		}
		for want, changes := range map[string]files{
			"must be in one matrix":      {"features.npy": rowsFile(0, 4), "nodes.csv": "node,label,age\nAnn,x,3\nBo,y,4\nCy,x,5\nDee,y,7\n"},
			"must be a matrix in a .npy": {"features.npy.gz": rowsFile(0, 4)},
		} {
			if _, err := dataset.Load(write(t, changes), options); !errors.Is(err, errs.ErrArgument) || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}
