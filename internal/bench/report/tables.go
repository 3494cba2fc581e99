package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/bench/result"
)

// section is a part of the document, made from the lines with some ops.
type section struct {
	name   string
	ops    []string
	tables func(lines []result.Line) string // given the lines of one device
}

var fullerOps = []string{result.SpMM + result.Fuller, result.Transposed + result.Fuller, result.SDDMM + result.Fuller}

var sections = []section{
	{"losses", slices.Concat(
		[]string{result.SpMM, result.SDDMM, result.SpGEMM, result.Pooling, result.SparseProduct, result.Trmv, result.Gemv, result.Gemm, result.Grouped, result.GroupedGradient, result.Experts, result.Triangle, result.Decode, result.Epoch, result.HalfEpoch},
		[]string{result.Formula, result.Softmax, result.LogSoftmax, result.CrossEntropy, result.Sum, result.Message},
		bothPasses(result.GraphAttention), bothPasses(result.SequenceAttention), bothPasses(result.TileAttention), bothPasses(result.GAT),
		bothPasses(result.ModelAttention), bothPasses(result.WindowAttention),
		[]string{result.ScoreAttention, result.ChosenAttention, result.PagedDecode, result.TopK, result.ArgSort, result.CumSum, result.KNN, result.Radius}, fullerOps,
	), lossesTable},
	{"spmm", []string{result.SpMM}, productTables},
	{"sddmm", []string{result.SDDMM}, productTables},
	{"spgemm", []string{result.SpGEMM, result.Pooling}, spgemmTables},
	{"fuller", append([]string{result.SpMM + result.Fuller + result.Planning, result.SDDMM + result.Fuller + result.Planning}, fullerOps...), fullerTables},
	{"cliffs", []string{
		result.SpMM + result.WidthCliff, result.SDDMM + result.WidthCliff, result.SpMM + result.ShapeCliff, result.SDDMM + result.ShapeCliff,
	}, cliffTables},
	{"planning", []string{result.Plan, result.Transpose, result.Transposed}, planningTable},
	{"new-graph", []string{result.NewGraph}, floorTable},
	{"ordering", []string{result.Order}, orderingTable},
	{"sparse-product", []string{result.SparseProduct}, sparseProductTable},
	{"trmv", []string{result.Trmv}, floorTable},
	{"triangle", []string{result.Triangle}, floorTable},
	{"gemv", []string{result.Gemv}, floorTable},
	{"gemm", []string{result.Gemm}, floorTable},
	{"grouped", []string{result.Grouped}, floorTable},
	{"grouped-dw", []string{result.GroupedGradient}, floorTable},
	{"experts", []string{result.Experts}, floorTable},
	{"formula", []string{result.Formula}, floorTable},
	{"fusion", []string{result.Fusion}, floorTable},
	{"softmax", []string{result.Softmax}, floorTable},
	{"log-softmax", []string{result.LogSoftmax}, floorTable},
	{"cross-entropy", []string{result.CrossEntropy}, floorTable},
	{"sums", []string{result.Sum}, floorTable},
	{"top-k", []string{result.TopK}, floorTable},
	{"argsort", []string{result.ArgSort}, floorTable},
	{"cumsum", []string{result.CumSum}, floorTable},
	{"embedding", []string{result.EmbeddingStep}, floorTable},
	{"neighbors", []string{result.KNN, result.Radius}, floorTable},
	{"messages", []string{result.Message}, floorTable},
	{"graph-attention", bothPasses(result.GraphAttention), attentionTables},
	{"sequence-attention", bothPasses(result.SequenceAttention), attentionTables},
	{"model-attention", bothPasses(result.ModelAttention), attentionTables},
	{"window-attention", bothPasses(result.WindowAttention), attentionTables},
	{"chosen-attention", []string{result.ChosenAttention}, floorTable},
	{"new-mask", []string{result.NewMask}, floorTable},
	{"paged-decode", []string{result.PagedDecode}, floorTable},
	{"invariant", []string{result.Invariant}, floorTable},
	{"score-attention", []string{result.ScoreAttention, result.ScoreCost, result.ScoreFirstUse}, scoreTable},
	{"tile-attention", bothPasses(result.TileAttention), attentionTables},
	{"gat", bothPasses(result.GAT), attentionTables},
	{"decode", []string{result.Decode}, floorTable},
	{"mask", []string{result.Mask}, maskTable},
	{"epoch", []string{result.Epoch}, epochTable},
	{"epoch-bf16", []string{result.HalfEpoch}, epochTable},
	{"sampled-epoch", []string{result.SampledEpoch, result.Loader}, sampledTable},
	{"sampled-attention", []string{result.SampledAttention}, sampledAttentionTable},
}

func (s section) render(lines []result.Line) (text string) {
	lines = result.Filter(lines, func(l result.Line) bool { return slices.Contains(s.ops, l.Op) })
	for _, group := range groups(lines, func(l result.Line) string { return l.DeviceName }) {
		text += s.tables(group)
	}
	return text
}

// groups splits the lines by a key, in the order of its first use.
func groups(lines []result.Line, key func(result.Line) string) (all [][]result.Line) {
	for _, k := range result.Distinct(lines, key) {
		all = append(all, result.Filter(lines, func(l result.Line) bool { return key(l) == k }))
	}
	return all
}

// table writes rows in Markdown under a caption, or nothing if there are none.
func table(caption string, header []string, rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	text := "\n" + caption + "\n\n"
	for _, row := range slices.Concat([][]string{header, slices.Repeat([]string{"---"}, len(header))}, rows) {
		text += "| " + strings.Join(row, " | ") + " |\n"
	}
	return text + "\n"
}

// pivot is a table with a cell for each line, in the row and column that it names.
func pivot(caption, corner string, lines []result.Line, row, column, cell func(result.Line) string) string {
	header := append([]string{corner}, result.Distinct(lines, column)...)
	var rows [][]string
	for _, group := range groups(lines, row) {
		cells := make([]string, len(header))
		cells[0] = row(group[0])
		for _, l := range group {
			cells[slices.Index(header, column(l))] = cell(l)
		}
		rows = append(rows, cells)
	}
	return table(caption, header, rows)
}

// ms writes a time with three significant digits.
func ms(v float64) string {
	if v <= 0 {
		return ""
	}
	return fmt.Sprintf("%.*f", max(0, 2-int(math.Floor(math.Log10(v)))), v)
}

func times(ratio float64) string { return fmt.Sprintf("%.2f×", ratio) }

func graphOf(l result.Line) string { return l.Graph }

func costCell(l result.Line) string { return ms(l.MS) + " (" + times(l.MS/l.PeerMS) + ")" }

func speedupCell(l result.Line) string {
	if l.PeerMS == 0 {
		return ms(l.MS)
	}
	return ms(l.MS) + " (" + times(l.Speedup()) + ")"
}

func spgemmTables(lines []result.Line) (text string) {
	for _, group := range groups(lines, func(l result.Line) string { return l.Op }) {
		var rows [][]string
		for _, l := range group {
			rows = append(rows, []string{
				l.Case, speedupCell(l), ms(l.PeerMS), l.Algorithm + l.PeerFailure,
				fmt.Sprintf("%.0f", result.MiB(l.ExtraBytes)), fmt.Sprintf("%.0f", result.MiB(l.PeerExtraBytes)),
			})
		}
		text += table(fmt.Sprintf("**%s.** Times in ms, and the speed-up over %s.", lines[0].DeviceName, result.CuSPARSESpGEMM),
			[]string{"case", "Edgewise", "cuSPARSE", "its algorithm", "our MiB", "its MiB"}, rows)
	}
	return text
}

func productTables(lines []result.Line) (text string) {
	// Vectors have one width, so their types share a table.
	kind := func(l result.Line) string {
		if l.Width == 1 {
			return "a vector"
		}
		return l.DType
	}
	column := func(l result.Line) string {
		if l.Width == 1 {
			return l.DType
		}
		return fmt.Sprint("width ", l.Width)
	}
	for _, group := range groups(lines, func(l result.Line) string { return kind(l) + l.Peer }) {
		first := group[0]
		caption := fmt.Sprintf("**%s, %s.** Our time in ms", first.DeviceName, kind(first))
		if first.Peer != result.NoPeer {
			caption += ", and the speed-up over " + first.Peer
		}
		text += pivot(caption+".", "graph", group, graphOf, column, speedupCell)
	}
	return text
}

func fullerTables(lines []result.Line) (text string) {
	names := map[string]string{result.SpMM: "SpMM", result.Transposed: "SpMM by a transposed view", result.SDDMM: "SDDMM"}
	column := func(l result.Line) string { return fmt.Sprint(l.DType, ", width ", l.Width) }
	for _, group := range groups(lines, func(l result.Line) string { return l.Op }) {
		product, planning, _ := strings.Cut(group[0].Op, result.Fuller)
		caption, cell := "Our time in ms, and the speed-up over "+group[0].Peer+".", speedupCell
		if planning != "" {
			caption, cell = "What the first use of a pattern takes more, in ms, and its ratio to a later product.", costCell
		}
		slices.SortStableFunc(group, func(a, b result.Line) int { return strings.Compare(b.DType, a.DType) })
		text += pivot(fmt.Sprintf("**%s, %s.** %s", group[0].DeviceName, names[product], caption), "matrix", group, graphOf, column, cell)
	}
	return text
}

func sparseProductTable(lines []result.Line) string {
	caption := "**" + lines[0].DeviceName + ".** Our time in ms, and the speed-up over each peer."
	return pivot(caption, "graph", lines, graphOf, func(l result.Line) string { return l.Peer }, speedupCell)
}

func cliffTables(lines []result.Line) string {
	with := func(cliff string) []result.Line {
		return result.Filter(lines, func(l result.Line) bool { return strings.HasSuffix(l.Op, cliff) })
	}
	column := func(l result.Line) string {
		product, _, _ := strings.Cut(l.Op, "-")
		return fmt.Sprint(product, ", width ", l.Width)
	}
	caption := "**" + lines[0].DeviceName + ".** Our time in ms, and its ratio to that "
	return pivot(caption+"at width 64.", "graph", with(result.WidthCliff), graphOf, column, costCell) +
		pivot(caption+"on a regular graph with as many rows and entries.", "graph", with(result.ShapeCliff), graphOf, column, costCell)
}

func planningTable(lines []result.Line) string {
	names := map[string]string{result.Plan: "planning, once", result.Transpose: "transposing, once", result.Transposed: "aᵀ·x"}
	caption := fmt.Sprintf("**%s.** Time in ms, and its ratio to that of a·x at width %d.", lines[0].DeviceName, lines[0].Width)
	return pivot(caption, "graph", lines, graphOf, func(l result.Line) string { return names[l.Op] }, costCell)
}

// floorTable has a row for each case, beside its peer and its floor.
func floorTable(lines []result.Line) string {
	var rows [][]string
	for _, l := range lines {
		row := []string{l.Case, l.DType, ms(l.MS), "", "", "", "", ""}
		if l.PeerMS > 0 {
			copy(row[3:], []string{l.Peer, ms(l.PeerMS), times(l.Speedup())})
		}
		if l.FloorMS > 0 {
			copy(row[6:], []string{ms(l.FloorMS), times(l.MS / l.FloorMS)})
		}
		rows = append(rows, row)
	}
	header := []string{"case", "type", "ours", "peer", "its time", "speed-up", "floor", "ours over floor"}
	return table("**"+lines[0].DeviceName+".** Times in ms.", header, rows)
}

func orderingTable(lines []result.Line) (text string) {
	for _, group := range groups(lines, func(l result.Line) string { return l.Peer }) {
		var rows [][]string
		for _, l := range group {
			row := []string{l.Graph, ms(l.BeforeMS), ms(l.MS), times(l.BeforeMS / l.MS), "", "", ""}
			if l.PeerMS > 0 {
				copy(row[4:], []string{ms(l.PeerBeforeMS), ms(l.PeerMS), times(l.Speedup())})
			}
			rows = append(rows, row)
		}
		caption := fmt.Sprintf("**%s.** SpMM at width %d, in ms. The peer is %s.", group[0].DeviceName, group[0].Width, group[0].Peer)
		text += table(caption, []string{"graph", "as given", "ordered", "gain", "peer, as given", "peer, ordered", "speed-up, both ordered"}, rows)
	}
	return text
}
