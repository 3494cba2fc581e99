// Package result is what the benchmarks print and the report reads: a line for
// each case, and the targets that the lines are held to.
package result

import "time"

// The values of [Line.Op]. Only the first group is held to a peer library.
const (
	SpMM  = "spmm"
	SDDMM = "sddmm"
	Trmv  = "trmv"
	Gemv  = "gemv"
	Gemm  = "gemm"
	// SpGEMM is the square of a sparse matrix on a device, and Pooling is sᵀ·a·s.
	SpGEMM  = "spgemm"
	Pooling = "spgemm-pooling"
	// SparseProduct is that of two sparse matrices in Go memory.
	SparseProduct = "sparse-product"
	// Grouped is a list of products, and GroupedGradient that of their weights' gradients.
	Grouped         = "grouped"
	GroupedGradient = "grouped-dw"
	// Experts is the products of a mixture of experts, and Triangle a Trmv of many vectors.
	Experts  = "experts"
	Triangle = "triangle"
	// These have their backward pass, except for Sum, whose gradient is a view.
	Formula      = "formula"
	Softmax      = "softmax"
	LogSoftmax   = "log-softmax"
	CrossEntropy = "cross-entropy"
	Sum          = "sum"
	// These have only a forward pass.
	TopK    = "top-k"
	ArgSort = "argsort"
	CumSum  = "cumsum"
	// NewGraph makes a pattern of a list of edges, for one product with it and one with its transpose.
	NewGraph = "new-graph"
	// These make a graph of points.
	KNN    = "knn"
	Radius = "radius"
	// Message is the message passing of a layer, with its backward pass.
	Message = "message"
	// These are attention's forward pass with its backward pass.
	GraphAttention    = "graph-attention"
	SequenceAttention = "sequence-attention"
	TileAttention     = "tile-attention"
	GAT               = "gat"
	// ModelAttention has the full and causal masks of today's models, and WindowAttention their windows.
	ModelAttention  = "model-attention"
	WindowAttention = "window-attention"
	// ChosenAttention makes its mask of chosen blocks in each call.
	ChosenAttention = "chosen-attention"
	// ScoreAttention has a formula on the scores.
	ScoreAttention = "score-attention"
	// Decode is one query against a cache of keys. It has only a forward pass.
	Decode = "decode"
	// PagedDecode is that for sequences of different lengths, whose caches are in pages.
	PagedDecode = "paged-decode"
	// Epoch is a step of training on a whole graph, or the steps on the batches of a collection.
	Epoch = "epoch"
	// HalfEpoch is that in bfloat16, where PyG runs under autocast.
	HalfEpoch = "epoch-bf16"

	// SampledEpoch is an epoch on sampled batches, and Loader the making of those alone.
	SampledEpoch = "sampled-epoch"
	Loader       = "loader"
	// SampledAttention is such an epoch of GAT, beside [OurSAGE].
	SampledAttention = "sampled-attention"

	// Plan and Transpose are one-off costs, beside a product.
	Plan      = "plan"
	Transpose = "transpose"
	// Transposed is aᵀ·x, beside a·x.
	Transposed = "transposed"
	// Order is a product after the locality ordering.
	Order = "order"
	// Fusion is a formula beside [SeparateCalls], and FirstUse its first pass, which compiles it.
	Fusion   = "fusion"
	FirstUse = "first-use"
	// ScoreCost is attention with a formula, beside our own without one.
	ScoreCost = "score-cost"
	// ScoreFirstUse is the first call of both passes with a new formula, beside the time that it may take.
	ScoreFirstUse = "score-first-use"
	// EmbeddingStep is a step on a large table with a sparse gradient, beside one on a small table.
	EmbeddingStep = "embedding-step"
	// NewMask is attention with a mask that is made on the device in each call, beside one that is kept.
	NewMask = "new-mask"
	// Invariant is a call with that option, beside one without.
	Invariant = "invariant"
	// Mask is the building of a mask.
	Mask = "mask"

	// Forward follows the name of an op that has a backward pass, for its forward pass alone.
	Forward = "-forward"
	// Backward follows it for its backward pass, beside our forward pass.
	Backward = "-backward"

	// WidthCliff follows the name of a product, for an odd width beside a round one.
	WidthCliff = "-width"
	// ShapeCliff follows it for an extreme graph beside a regular one.
	ShapeCliff = "-shape"
	// Fuller follows it, or [Transposed], for a matrix whose rows share columns.
	Fuller = "-fuller"
	// Planning follows that, for what the first use of a pattern costs more, beside the product.
	Planning = "-plan"
)

// The libraries among the values of [Line.Peer].
const (
	NoPeer         = "none"
	CuSPARSESpMM   = "cuSPARSE SpMM"
	CuSPARSESpMV   = "cuSPARSE SpMV"
	CuSPARSESDDMM  = "cuSPARSE SDDMM"
	CuSPARSESpGEMM = "cuSPARSE SpGEMM"
	CuBLAS         = "cuBLAS"
	PyTorch        = "PyTorch"
	IndexAdd       = "PyTorch's index_add_"
	PyG            = "PyG compiled"
	PyGEager       = "PyG eager"
	Flex           = "FlexAttention"
	CuDNN          = "cuDNN"
	Efficient      = "PyTorch's memory-efficient kernel"
	Gonum          = "gonum"
	Bowman         = "james-bowman/sparse"
	BowmanReusing  = "james-bowman/sparse, reusing its result"
	MKL            = "MKL"
)

// SparseOrDense is the peer on a [Fuller] matrix: the faster of the two in each case.
const SparseOrDense = "cuSPARSE or dense cuBLAS"

// StepsAlone is the peer of a [SampledEpoch]: the device's time for its steps.
const StepsAlone = "our steps alone"

// OurSAGE is the peer of [SampledAttention]: an epoch of GraphSAGE on the same batches.
const OurSAGE = "our GraphSAGE"

// SeparateCalls is the peer of [Fusion]: one call of ours for each step.
const SeparateCalls = "our separate calls"

// Line is one case beside one peer. Times are in milliseconds.
type Line struct {
	Op    string  `json:"op"`
	Case  string  `json:"case"`
	DType string  `json:"dtype"`
	MS    float64 `json:"ms"`
	// Peer is a library, or the other work of ours that the case is set beside.
	// With [NoPeer], PeerMS is 0.
	Peer      string  `json:"peer"`
	PeerMS    float64 `json:"peer_ms"`
	Algorithm string  `json:"peer_algorithm,omitempty"`
	// PeerFailure is why a peer that is installed did not run this case.
	PeerFailure string `json:"peer_failure,omitempty"`

	Graph string `json:"graph,omitempty"`
	// Width is the columns of the dense operand, or of a head.
	Width int `json:"width,omitempty"`
	// Device is "cpu" or "cuda".
	Device     string `json:"device"`
	DeviceName string `json:"device_name"`
	// FloorMS is the bytes that must move over the measured copy bandwidth.
	FloorMS float64 `json:"floor_ms,omitempty"`
	// The peak of device memory in a warm call, beyond the operands and results.
	ExtraBytes     int64 `json:"extra_bytes,omitempty"`
	PeerExtraBytes int64 `json:"peer_extra_bytes,omitempty"`
	// For an [Epoch] or a [SampledEpoch], the peak of all device memory, the data included.
	PeakBytes     int64 `json:"peak_bytes,omitempty"`
	PeerPeakBytes int64 `json:"peer_peak_bytes,omitempty"`

	// The times in the graph's own order, for [Order].
	BeforeMS     float64 `json:"before_ms,omitempty"`
	PeerBeforeMS float64 `json:"peer_before_ms,omitempty"`
}

// Speedup returns how many times faster than the peer we are.
func (l Line) Speedup() float64 { return l.PeerMS / l.MS }

// MS returns d in milliseconds.
func MS(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// MiB returns bytes in units of 2²⁰.
func MiB(bytes int64) float64 { return float64(bytes) / (1 << 20) }
