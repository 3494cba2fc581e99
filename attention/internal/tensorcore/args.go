package tensorcore

import (
	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/staging"
	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/divisor"
)

// Operand is a place among the operands of the kernels, and of those of package flash.
type Operand int32

// Those before Out can have a tensor map, and flash has none from Bias on.
//
//cuda:shared
const (
	Q Operand = iota
	K
	V
	DOut
	Out
	DQ
	DK
	DV
	LogSumExp
	Bias
	DBias
	Operands
)

// statisticsFloats is the size of the kernels' Statistics.
//
//cuda:shared
const statisticsFloats = 2 * tiling.Side

// tileArgs is the argument of every kernel.
//
//cuda:shared
type tileArgs struct {
	maps                             [Out]cuda.TensorMap
	byQueries, byKeys                scheduleArgs
	operands                         [Operands]staging.Operand
	batchOffsets                     cuda.Ptr
	dropout                          problem.DropoutArgs
	scratch                          cuda.Ptr
	keyHeads                         divisor.Uint32
	keyItems, group                  int32
	queries, keys, width, valueWidth int32
	scale                            float32
	_                                [44]byte // to a multiple of 64
}

// prepare chooses the kernel for a problem whose matrices are in packs, and describes it.
func prepare(c *core.Call, p *problem.Problem, of Pass, d *problem.Gradients) (variant, tileArgs) {
	args, gpu := argsOf(c, p, d), c.GPU()
	k, _ := pickVariant(gpu, p, of, false)
	// A template is compiled for the card itself.
	hasTMA := Target(c) == 90 || isModified(p, of) && gpu.Major == 9
	switch {
	case k.general || !hasTMA:
	case ragged(c, p.Mask) || !staging.Mappable(p.Q, p.K, p.V, d.Out):
		k, _ = pickVariant(gpu, p, of, true)
	default:
		for i, v := range [...]core.View{Q: p.Q, K: p.K, V: p.V, DOut: d.Out} {
			args.maps[i] = staging.Map(c, v, tiling.Side)
		}
	}
	return k, args
}

// IsGeneral tells whether the forward pass of p, whose matrices are in packs, takes a
// kernel of general.cu. The results do not show it.
func IsGeneral(c *core.Call, p *problem.Problem) bool {
	k, _ := prepare(c, p, ForwardPass, &problem.Gradients{})
	return k.general
}

type raggedKey struct{}

// ragged tells whether some rows of a tile must be zeroed and others not, which TMA cannot do. A mask
// on the device has none zeroed, so a NaN in such a row costs a guarded main loop.
func ragged(c *core.Call, m *masks.Mask) bool {
	if m.OnDevice() {
		return false
	}
	tiles := m.Tiles(c, false)
	ragged, _ := masks.DeriveWith(c, m, raggedKey{}, func(*core.Call) (bool, []core.Array) { return tiles.Ragged(), nil })
	return ragged
}

// argsOf describes a problem whose matrices are in packs.
func argsOf(c *core.Call, p *problem.Problem, d *problem.Gradients) tileArgs {
	args := tileArgs{
		dropout: p.DropoutArgs(), keyHeads: divisor.NewUint32(p.KeyHeads),
		keyItems: int32(p.Items() / p.Group()), group: int32(p.Group()),
		queries: int32(p.Queries), keys: int32(p.Keys), width: int32(p.Q.Size(-1)), valueWidth: int32(p.V.Size(-1)), scale: float32(p.Score.Scale),
	}
	views := [Operands]core.View{
		Q: p.Q, K: p.K, V: p.V, DOut: d.Out, Out: p.Out, DQ: d.Q, DK: d.K, DV: d.V,
		LogSumExp: p.LogSumExp, Bias: p.Bias, DBias: d.Bias,
	}
	rows := p.Out.Rank - 2
	for i, v := range views {
		args.operands[i] = staging.OperandOf(v, rows)
	}
	if !staging.EvenlySpaced(views[:]...) {
		var offsets []int32
		for batch := range p.Items() / p.Heads {
			for _, v := range views {
				offset := 0
				if v.Present() {
					l := staging.Batches(v, rows)
					offset = (l.Item(0, batch).Offset - l.Offset) * v.Type.Size()
				}
				offsets = append(offsets, int32(offset), int32(offset>>32))
			}
		}
		args.batchOffsets = core.Constant(c, offsets).Ptr()
	}
	return args
}
