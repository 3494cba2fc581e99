package dataset_test

import (
	"math"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/errs"
)

func TestMappedFeatures(t *testing.T) {
	const width = 1 << 17
	values := make([]float32, 4*width)
	for i := range values {
		values[i] = float32(i)
	}
	// Reading them would pass this limit.
	options := dataset.Options{MapFeatures: true, MemoryLimit: 1 << 20}
	g := must(dataset.Load(write(t, files{"features.npy": npyFile(values, 4, width)}), options))
	expect(t, "Mapped", g.Features.Mapped(), true)
	expect(t, "the features", g.Features.Dense, rows(width, values...))
	expect(t, "two Closes", []error{g.Close(), g.Close()}, []error{nil, nil})
	expect(t, "the values after Close", g.Features.Dense.Values, nil)

	values[2*width+5], values[3*width] = float32(math.Inf(-1)), float32(math.NaN())
	_, err := dataset.Load(write(t, files{"features.npy": npyFile(values, 4, width)}), options)
	expectError(t, err, errs.ErrArgument, "-Inf at row 3, column 6")
}

func TestFeaturesThatCannotBeMappedAreRead(t *testing.T) {
	plain := npyFile([]float32{1, 2, 3, 4, 5, 6, 7, 8}, 4, 2)
	for _, changes := range []files{
		{"features.npy.gz": plain},
		{"features.npy": strings.Replace(plain, "False", "True ", 1)},
		{"features.npy": strings.Replace(plain, "<f4", "<i4", 1)},
	} {
		dir := write(t, changes)
		g, read := must(dataset.Load(dir, dataset.Options{MapFeatures: true})), must(dataset.Load(dir, dataset.Options{}))
		expect(t, "the features", g.Features, read.Features)
		expect(t, "the new notes", len(g.Notes)-len(read.Notes), 1)
		expect(t, "Close", g.Close(), nil)
		expect(t, "the values after Close", len(g.Features.Dense.Values), 8)
	}
}
