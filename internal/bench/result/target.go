package result

import (
	"fmt"
	"math"
	"slices"
)

// Target is a claim about the lines with an op, and if those are set, with a
// type and a peer.
type Target struct {
	Name            string
	Op, DType, Peer string
	// Cases, if set, leaves out the others.
	Cases []string
	// MinWidth leaves out the narrower cases.
	MinWidth int
	// Mean and Worst are the least speed-ups: the geometric mean, and of any case.
	Mean, Worst float64
	// Cost, if set instead, is the most that a case may take, in times its peer.
	Cost float64
	// OverFloor counts that cost in times the case's floor.
	OverFloor bool
	// Memory compares the peaks of memory instead of the times.
	Memory bool
	// MS, if set, is a time that takes the place of the peer's.
	MS float64
}

// Targets lists the targets of all suites.
var Targets = []Target{
	{Name: "SpMM f32 against cuSPARSE", Op: SpMM, DType: "f32", Peer: CuSPARSESpMM, Mean: 1.75, Worst: 1},
	{Name: "SpMM bf16 against cuSPARSE", Op: SpMM, DType: "bf16", Peer: CuSPARSESpMM, Mean: 2.5, Worst: 1},
	{Name: "SDDMM f32 against cuSPARSE", Op: SDDMM, DType: "f32", Peer: CuSPARSESDDMM, Mean: 2.5, Worst: 1},
	{Name: "SpMM f32 on fuller matrices against cuSPARSE or dense cuBLAS", Op: SpMM + Fuller, DType: "f32", Peer: SparseOrDense, Mean: 1.3, Worst: 1},
	{Name: "SpMM bf16 on fuller matrices against cuSPARSE or dense cuBLAS", Op: SpMM + Fuller, DType: "bf16", Peer: SparseOrDense, Mean: 0.8, Worst: 0.5},
	{Name: "Transposed SpMM f32 on fuller matrices against cuSPARSE or dense cuBLAS", Op: Transposed + Fuller, DType: "f32", Peer: SparseOrDense, Mean: 1.3, Worst: 1},
	{Name: "Transposed SpMM bf16 on fuller matrices against cuSPARSE or dense cuBLAS", Op: Transposed + Fuller, DType: "bf16", Peer: SparseOrDense, Mean: 0.8, Worst: 0.5},
	{Name: "SDDMM f32 on fuller matrices against cuSPARSE or dense cuBLAS", Op: SDDMM + Fuller, DType: "f32", Peer: SparseOrDense, Mean: 1.3, Worst: 1},
	{Name: "SDDMM bf16 on fuller matrices against cuSPARSE or dense cuBLAS", Op: SDDMM + Fuller, DType: "bf16", Peer: SparseOrDense, Mean: 0.8, Worst: 0.5},
	{Name: "SDDMM f32 on a mesh against cuSPARSE", Op: SDDMM + Fuller, DType: "f32", Peer: SparseOrDense, Cases: []string{"mesh/64", "mesh/256"}, Mean: 1.3},
	{Name: "Sparse × sparse against cuSPARSE", Op: SpGEMM, Peer: CuSPARSESpGEMM, Mean: 1},
	{Name: "Pooling by two sparse products against cuSPARSE", Op: Pooling, Peer: CuSPARSESpGEMM, Mean: 1},
	{Name: "Vector f32 against cuSPARSE", Op: SpMM, DType: "f32", Peer: CuSPARSESpMV, Mean: 1.1, Worst: 0.8},
	{Name: "Vector f64 against cuSPARSE", Op: SpMM, DType: "f64", Peer: CuSPARSESpMV, Mean: 1.1, Worst: 0.8},
	{Name: "SpMM f32 against james-bowman/sparse", Op: SpMM, DType: "f32", Peer: Bowman, Mean: 15, Worst: 5},
	{Name: "SpMM f32 against MKL", Op: SpMM, DType: "f32", Peer: MKL, Mean: 1, Worst: 0.7},
	{Name: "Sparse product against james-bowman/sparse", Op: SparseProduct, Peer: Bowman, Mean: 1, Worst: 1},
	{Name: "SpMM cost, width 41 over 64", Op: SpMM + WidthCliff, Cost: 1},
	{Name: "SDDMM cost, width 41 over 64", Op: SDDMM + WidthCliff, Cost: 1},
	{Name: "SpMM cost, extreme over regular", Op: SpMM + ShapeCliff, Cost: 2},
	{Name: "SDDMM cost, extreme over regular", Op: SDDMM + ShapeCliff, Cost: 2},
	{Name: "Planning cost, in products", Op: Plan, Cost: 5},
	{Name: "A new graph of 1,700 edges against index_add_", Op: NewGraph, Peer: IndexAdd, Cases: []string{"1700/exact", "1700/padded"}, Mean: 1, Worst: 1},
	{Name: "Trmv against cuBLAS, n ≥ 4,096", Op: Trmv, Peer: CuBLAS, MinWidth: 4096, Mean: 10, Worst: 10},
	{Name: "Trmv cost over the floor, n = 16,384", Op: Trmv, Peer: CuBLAS, MinWidth: 16384, Cost: 1.5, OverFloor: true},
	{Name: "Batched Gemv cost over the floor", Op: Gemv, Peer: CuBLAS, Cost: 1.3, OverFloor: true},
	{Name: "Grouped f32 against cuBLAS", Op: Grouped, DType: "f32", Peer: CuBLAS, Mean: 1.5},
	{Name: "Grouped bf16 against PyTorch", Op: Grouped, DType: "bf16", Peer: PyTorch, Mean: 1.5},
	{Name: "Own Gemm f32 against cuBLAS", Op: Gemm, DType: "f32", Peer: CuBLAS, Mean: 0.8, Worst: 0.8},
	{Name: "Own Gemm f32 with 256 outputs against cuBLAS", Op: Gemm, DType: "f32", Peer: CuBLAS, MinWidth: 256, Mean: 1.5, Worst: 1.1},
	{Name: "Own Gemm bf16 against cuBLAS", Op: Gemm, DType: "bf16", Peer: CuBLAS, Mean: 0.9, Worst: 0.85},
	{Name: "Experts against PyTorch", Op: Experts, Peer: PyTorch, Mean: 0.9, Worst: 0.85},
	{Name: "A triangle times 4,096 vectors against dense cuBLAS", Op: Triangle, Peer: CuBLAS, Mean: 1.3},
	{Name: "Gemm f32 against gonum", Op: Gemm, DType: "f32", Peer: Gonum, Mean: 5, Worst: 5},
	{Name: "Formulas against torch.compile", Op: Formula, Peer: PyTorch, Mean: 1, Worst: 0.95},
	{Name: "Formula cost over the floor", Op: Formula, Cost: 1.15, OverFloor: true},
	{Name: "Formulas against our separate calls", Op: Fusion, Mean: 3},
	{Name: "Softmax against PyTorch", Op: Softmax, Peer: PyTorch, Mean: 1.2, Worst: 0.95},
	{Name: "Log-softmax against PyTorch", Op: LogSoftmax, Peer: PyTorch, Mean: 1.2, Worst: 0.95},
	{Name: "Cross-entropy against PyTorch", Op: CrossEntropy, Peer: PyTorch, Mean: 1.2, Worst: 0.95},
	{Name: "Sums against PyTorch", Op: Sum, Peer: PyTorch, Mean: 1.2, Worst: 0.95},
	{Name: "Embedding step's cost, a million rows over 10,000", Op: EmbeddingStep, Cost: 1.5},
	{Name: "kNN against cdist with topk", Op: KNN, Peer: PyTorch, Cases: []string{"16-of-32x4096x3", "16-of-32x4096x64"}, Mean: 3, Worst: 3},
	{Name: "Messages against PyG", Op: Message, Peer: PyG, Mean: 2, Worst: 1.3},
	{Name: "Graph attention against PyG", Op: GraphAttention, DType: "f32", Peer: PyG, Mean: 4, Worst: 2},
	{Name: "Graph attention bf16 against PyG", Op: GraphAttention, DType: "bf16", Peer: PyG, Mean: 1},
	{Name: "Sequence attention against FlexAttention", Op: SequenceAttention, Peer: Flex, Mean: 1.4, Worst: 1.2},
	{Name: "Causal and full attention against cuDNN", Op: ModelAttention, Peer: CuDNN, Mean: 0.95, Worst: 0.8},
	{Name: "Windows against cuDNN", Op: WindowAttention, Peer: CuDNN, Mean: 1.3, Worst: 1.05},
	{Name: "Attention f32 against PyTorch's memory-efficient kernel", Op: ModelAttention, Peer: Efficient, Mean: 1.3, Worst: 1},
	{Name: "A new mask at each step against a kept one", Op: NewMask, Mean: 0.9, Worst: 0.85},
	{Name: "Chosen blocks against FlexAttention", Op: ChosenAttention, Peer: Flex, Mean: 1.5},
	{Name: "Paged decoding against cuDNN", Op: PagedDecode, Peer: CuDNN, Mean: 0.95, Worst: 0.9},
	{Name: "Causal attention on the CPU against PyTorch", Op: SequenceAttention, Peer: PyTorch, Cases: []string{"causal/64", "causal/128"}, Mean: 1, Worst: 1},
	{Name: "Attention with a formula against FlexAttention", Op: ScoreAttention, Peer: Flex, Mean: 1.3},
	{Name: "Soft cap's and ALiBi's cost, over plain attention", Op: ScoreCost, Cost: 1.25},
	{Name: "First use of a formula in attention, in seconds", Op: ScoreFirstUse, Cost: 1},
	{Name: "Scattered tiles against FlexAttention, forward", Op: TileAttention + Forward, Peer: Flex, Mean: 1.3},
	{Name: "Scattered tiles cost, backward over forward", Op: TileAttention + Backward, Cost: 3},
	{Name: "Epoch on Cora against eager PyG", Op: Epoch, Peer: PyGEager, Cases: []string{"cora/gcn", "cora/gat"}, Mean: 20, Worst: 20},
	{Name: "Epoch of GCN on arxiv against eager PyG", Op: Epoch, Peer: PyGEager, Cases: []string{"arxiv/gcn"}, Mean: 3.8, Worst: 3.8},
	{Name: "Epoch of GAT on arxiv against eager PyG", Op: Epoch, Peer: PyGEager, Cases: []string{"arxiv/gat"}, Mean: 6, Worst: 6},
	{Name: "Epoch of GCN on reddit against eager PyG", Op: Epoch, Peer: PyGEager, Cases: []string{"reddit/gcn"}, Mean: 2.3, Worst: 2.3},
	{Name: "Epoch of GIN on MUTAG against eager PyG", Op: Epoch, Peer: PyGEager, Cases: []string{"mutag/gin"}, Mean: 15, Worst: 15},
	{Name: "Epoch against compiled PyG", Op: Epoch, Peer: PyG, Mean: 1.5, Worst: 1.5},
	{Name: "Epoch's peak memory over either PyG's", Op: Epoch, Cost: 1, Memory: true},
	{Name: "Sampled epoch with features on the host, over 10 s", Op: SampledEpoch, Cases: []string{"products/1000/host"}, Cost: 1, MS: 10_000},
	{Name: "Sampled epoch on the papers shape, over 15 s", Op: SampledEpoch, Cases: []string{"papers/128/auto"}, Cost: 1, MS: 15_000},
	{Name: "Sampled epoch's cost, over its steps alone", Op: SampledEpoch, DType: "f32", Cases: []string{"products/100/device"}, Cost: 1.5},
	{Name: "Sampled GAT's cost, over sampled GraphSAGE", Op: SampledAttention, Cost: 2},
}

func (t Target) covers(l Line) bool {
	return l.Op == t.Op && (t.DType == "" || l.DType == t.DType) && (t.Peer == "" || l.Peer == t.Peer) &&
		(t.Cases == nil || slices.Contains(t.Cases, l.Case)) && l.Width >= t.MinWidth && t.reference(l) > 0
}

// reference returns the figure that t sets l beside, or 0 if l has none.
func (t Target) reference(l Line) float64 {
	switch {
	case t.Memory:
		return float64(l.PeerPeakBytes)
	case t.MS > 0:
		return t.MS
	case t.OverFloor:
		return l.FloorMS
	}
	return l.PeerMS
}

func (t Target) ours(l Line) float64 {
	if t.Memory {
		return float64(l.PeakBytes)
	}
	return l.MS
}

func (t Target) speedup(l Line) float64 { return t.reference(l) / t.ours(l) }

// Ratio returns what t limits: l's speed-up, or its cost.
func (t Target) Ratio(l Line) float64 {
	if t.Cost > 0 {
		return t.ours(l) / t.reference(l)
	}
	return t.speedup(l)
}

// Summary is how one device fares against a target.
type Summary struct {
	Target     Target
	DeviceName string
	Lines      []Line
	Mean       float64 // geometric, of the ratios
	Worst      Line
}

// Summarize returns a summary for each device and target that has lines.
func Summarize(lines []Line, targets []Target) (summaries []Summary) {
	for _, device := range Distinct(lines, func(l Line) string { return l.DeviceName }) {
		for _, t := range targets {
			s := Summary{Target: t, DeviceName: device}
			if s.Lines = Filter(lines, func(l Line) bool { return l.DeviceName == device && t.covers(l) }); len(s.Lines) == 0 {
				continue
			}
			var logs float64
			s.Worst = s.Lines[0]
			for _, l := range s.Lines {
				if logs += math.Log(t.Ratio(l)); t.speedup(l) < t.speedup(s.Worst) {
					s.Worst = l
				}
			}
			s.Mean = math.Exp(logs / float64(len(s.Lines)))
			summaries = append(summaries, s)
		}
	}
	return summaries
}

// Met tells whether the target holds on these lines.
func (s Summary) Met() bool {
	t := s.Target
	if t.Cost > 0 {
		return t.Ratio(s.Worst) <= t.Cost
	}
	return s.Mean >= t.Mean && t.Ratio(s.Worst) >= t.Worst
}

// SummaryHeader names the cells of [Summary.Cells].
var SummaryHeader = []string{"target", "cases", "geomean", "worst", "worst case", "goal", "met"}

// Cells returns s as a row of a table.
func (s Summary) Cells() []string {
	t := s.Target
	goal, met := fmt.Sprintf("geomean ≥ %g", t.Mean), "no"
	if t.Worst > 0 {
		goal += fmt.Sprintf(", worst ≥ %g", t.Worst)
	}
	if t.Cost > 0 {
		goal = fmt.Sprintf("worst ≤ %g", t.Cost)
	}
	if s.Met() {
		met = "yes"
	}
	return []string{t.Name, fmt.Sprint(len(s.Lines)), fmt.Sprintf("%.2f", s.Mean), fmt.Sprintf("%.2f", t.Ratio(s.Worst)), s.Worst.Case, goal, met}
}

// Filter returns the lines that keep is true of.
func Filter(lines []Line, keep func(Line) bool) []Line {
	return slices.DeleteFunc(slices.Clone(lines), func(l Line) bool { return !keep(l) })
}

// Distinct returns the keys of the lines, in the order of their first use.
func Distinct[K comparable](lines []Line, key func(Line) K) (keys []K) {
	for _, l := range lines {
		if k := key(l); !slices.Contains(keys, k) {
			keys = append(keys, k)
		}
	}
	return keys
}
