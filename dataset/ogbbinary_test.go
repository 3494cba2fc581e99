package dataset_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"math"
	"os"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/npy"
)

// binaryData and binaryLabels are testdata/ogb in the binary form.
var (
	binaryData = arrays{
		"edge_index": arrayOf("<i8", []int64{0, 3, 1, 1}, 2, 2), "num_nodes_list": integers(4), "num_edges_list": integers(2),
		"node_feat": arrayOf("<f4", []float32{0.5, 1, -0.1, 2, 0, 3, 4, 4}, 4, 2), "node_year": integers(1, 2, 3, 4),
		"edge_feat": arrayOf("<f4", []float32{7, 8}, 2, 1),
	}
	binaryLabels = arrays{"node_label": arrayOf("<f4", []float32{3, 0, float32(math.NaN()), 3}, 4, 1)}
)

func binaryOGB(t *testing.T, data, labels arrays, more files) string {
	all := files{"raw/data.npz": string(must(os.ReadFile(binaryData.with(data).save(t)))), "raw/node-label.npz": string(must(os.ReadFile(binaryLabels.with(labels).save(t))))}
	for _, name := range []string{"edge", "num-node-list", "num-edge-list", "node-feat", "node-label"} {
		all["raw/"+name+".csv"] = ""
	}
	maps.Copy(all, more)
	return changed(t, "ogb", all)
}

// stored returns the arrays without compression, as numpy.savez does, after a file of so many bytes.
func stored(a arrays, padding int) string {
	var content bytes.Buffer
	z := zip.NewWriter(&content)
	a = a.with(arrays{"padding": string(make([]byte, padding))})
	for _, name := range []string{"padding", "node_feat", "edge_index", "num_nodes_list"} {
		must(must(z.CreateHeader(&zip.FileHeader{Name: name + ".npy"})).Write([]byte(a[name])))
	}
	return must(&content, z.Close()).String()
}

func TestBinaryOGBIsItsCSVFiles(t *testing.T) {
	dir := binaryOGB(t, nil, nil, nil)
	for _, options := range []dataset.Options{{}, {Directed: true}, {NoLabels: true}} {
		for _, path := range []string{dir, dir + "/raw", dir + "/time"} {
			expect(t, path, must(dataset.Load(path, options)), must(dataset.Load("testdata/ogb", options)))
		}
	}
	expect(t, "the targets", fmt.Sprint(must(dataset.Load(dir, dataset.Options{Task: dataset.Regress})).Targets.Values), "[3 0 NaN 3]")
	expect(t, "the features of the edges", must(dataset.Load(dir, dataset.Options{EdgeFeatures: true, Directed: true})).EdgeFeatures.Dense, rows(1, 7, 8))
}

func TestBinaryOGBIsMappedWhereItCanBe(t *testing.T) {
	mapped := func(more files) bool {
		g := must(dataset.Load(binaryOGB(t, nil, nil, more), dataset.Options{MapFeatures: true}))
		defer g.Close()
		expect(t, "the features", g.Features.Dense, rows(2, 0.5, 1, -0.1, 2, 0, 3, 4, 4))
		expect(t, "whether a note tells how to map them", len(g.Notes) > 0, !g.Features.Mapped())
		return g.Features.Mapped()
	}
	expect(t, "compressed", mapped(nil), false)
	aligned := 0
	for padding := range 4 {
		if mapped(files{"raw/data.npz": stored(binaryData, padding)}) {
			aligned++
		}
	}
	expect(t, "the offsets at which a stored array is mapped", aligned, 1)
	var unpacked bytes.Buffer
	must(0, npy.Write(&unpacked, []float32{0.5, 1, -0.1, 2, 0, 3, 4, 4}, 4, 2))
	expect(t, "unpacked", mapped(files{"raw/node_feat.npy": unpacked.String()}), true)
}

func TestBrokenBinaryOGBIsExplained(t *testing.T) {
	// These headers promise arrays that are not there, so only a refusal by size passes.
	papers := arrays{"num_nodes_list": integers(111_059_956), "edge_index": arrayOf("<i8", []int64{}, 2, 1_615_685_872), "node_feat": arrayOf("<f4", []float32{}, 111_059_956, 128)}
	for _, c := range []struct {
		data, labels arrays
		options      dataset.Options
		kind         error
		want         string
	}{
		{papers, nil, dataset.Options{MemoryLimit: 32 << 30}, errs.ErrArgument, "its 3231371744 entries are past the limit of 2147483647 for a matrix: train on its nodes with -fanout"},
		{papers, nil, dataset.Options{MemoryLimit: 1 << 30, Directed: true}, errs.ErrOutOfMemory, "1615685872 entries needs"},
		{papers, nil, dataset.Options{MemoryLimit: 32 << 30, Directed: true}, errs.ErrOutOfMemory, "needs 52.96 GiB, the memory limit is 32 GiB: out of memory; to map it, train with -fanout"},
		{papers, nil, dataset.Options{MemoryLimit: 32 << 30, Directed: true, MapFeatures: true}, errs.ErrOutOfMemory, "`unzip data.npz node_feat.npy`"},
		{arrays{"num_nodes_list": integers(2, 2)}, nil, dataset.Options{}, errs.ErrArgument, "only sets of nodes"},
		{arrays{"num_nodes_list": integers(5)}, nil, dataset.Options{}, errs.ErrShape, "node_feat is for 4 nodes"},
		{arrays{"edge_index": ""}, nil, dataset.Options{}, errs.ErrArgument, "has no edge_index.npy"},
		{arrays{"edge_index": arrayOf("<i8", []int64{0, 4}, 2, 1)}, nil, dataset.Options{}, errs.ErrArgument, "from 0 to 4"},
		{arrays{"node_feat": reals(1, 2, math.Inf(1), 4)}, nil, dataset.Options{}, errs.ErrArgument, "+Inf"},
		{nil, arrays{"node_label": integers(1, 2)}, dataset.Options{}, errs.ErrShape, "want a row for each of the 4 nodes"},
		{nil, arrays{"node_label": reals(1, 0, 0.5, 1)}, dataset.Options{Task: dataset.Classify}, errs.ErrArgument, "node 2: the label is"},
	} {
		_, err := dataset.Load(binaryOGB(t, c.data, c.labels, nil), c.options)
		expectError(t, err, c.kind, c.want)
	}
}
