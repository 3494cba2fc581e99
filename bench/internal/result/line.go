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
	// Grouped is a list of products, and GroupedGradient that of their weights' gradients.
	Grouped         = "grouped"
	GroupedGradient = "grouped-dw"

	// Plan and Transpose are one-off costs, beside a product.
	Plan      = "plan"
	Transpose = "transpose"
	// Transposed is aᵀ·x, beside a·x.
	Transposed = "transposed"
	// Order is a product after the locality ordering.
	Order = "order"

	// WidthCliff follows the name of a product, for an odd width beside a round one.
	WidthCliff = "-width"
	// ShapeCliff follows it for an extreme graph beside a regular one.
	ShapeCliff = "-shape"
)

// The libraries among the values of [Line.Peer].
const (
	NoPeer        = "none"
	CuSPARSESpMM  = "cuSPARSE SpMM"
	CuSPARSESpMV  = "cuSPARSE SpMV"
	CuSPARSESDDMM = "cuSPARSE SDDMM"
	CuBLAS        = "cuBLAS"
	PyTorch       = "PyTorch"
	Gonum         = "gonum"
	Bowman        = "james-bowman/sparse"
	MKL           = "MKL"
)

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

	Graph string `json:"graph,omitempty"`
	// Width is the columns of the dense operand.
	Width int `json:"width,omitempty"`
	// Device is "cpu" or "cuda".
	Device     string `json:"device"`
	DeviceName string `json:"device_name"`
	// FloorMS is the bytes that must move over the measured copy bandwidth.
	FloorMS float64 `json:"floor_ms,omitempty"`

	// The times in the graph's own order, for [Order].
	BeforeMS     float64 `json:"before_ms,omitempty"`
	PeerBeforeMS float64 `json:"peer_before_ms,omitempty"`
}

// Speedup returns how many times faster than the peer we are.
func (l Line) Speedup() float64 { return l.PeerMS / l.MS }

// MS returns d in milliseconds.
func MS(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
