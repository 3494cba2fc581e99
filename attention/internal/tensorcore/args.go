package tensorcore

import (
	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/divisor"
	"github.com/edgewise-go/edgewise/internal/layout"
)

// operand is a place among the operands of the kernels. Those before operandOut can
// have a tensor map.
type operand int32

//cuda:shared
const (
	operandQ operand = iota
	operandK
	operandV
	operandDOut
	operandOut
	operandDQ
	operandDK
	operandDV
	operandLogSumExp
	operandBias
	operandDBias
	operands
)

// statisticsFloats is the size of the kernels' Statistics.
//
//cuda:shared
const statisticsFloats = 2 * tiling.Side

// tileArgs is the argument of every kernel.
//
//cuda:shared
type tileArgs struct {
	maps              [operandOut]cuda.TensorMap
	byQueries, byKeys scheduleArgs
	operands          [operands]struct {
		data                      cuda.Ptr
		batchStep, headStep, step int
	}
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
	if !k.general && hasTMA && (ragged(c, p.Mask) || !args.mapOperands(c, [...]core.View{operandQ: p.Q, operandK: p.K, operandV: p.V, operandDOut: d.Out})) {
		k, _ = pickVariant(gpu, p, of, true)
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

// mapOperands makes the tensor maps of the first operands, if TMA can load them.
func (args *tileArgs) mapOperands(c *core.Call, views [operandOut]core.View) bool {
	const stepLimit = 1 << 40
	for i, v := range views {
		if !v.Present() {
			continue
		}
		o := args.operands[i]
		shape, steps := [4]int{v.Size(-1), v.Size(-2), problem.HeadsOf(v), v.Leading(2).Len() / problem.HeadsOf(v)}, [3]int{o.step, o.headStep, o.batchStep}
		for axis, step := range steps {
			if shape[axis+1] == 1 {
				steps[axis] = 16
			} else if step == 0 || step >= stepLimit || args.batchOffsets != 0 {
				return false
			}
		}
		var err error
		args.maps[i], err = c.GPU().MapTensor(o.data, shape, steps, cuda.Box{Element: 2, Rows: tiling.Side, Cols: 64, Swizzled: true})
		c.Fail(err)
	}
	return true
}

// argsOf describes a problem whose matrices are in packs.
func argsOf(c *core.Call, p *problem.Problem, d *problem.Gradients) tileArgs {
	args := tileArgs{
		dropout: p.DropoutArgs(), keyHeads: divisor.NewUint32(p.KeyHeads),
		keyItems: int32(p.Items() / p.Group()), group: int32(p.Group()),
		queries: int32(p.Queries), keys: int32(p.Keys), width: int32(p.Q.Size(-1)), valueWidth: int32(p.V.Size(-1)), scale: float32(p.Score.Scale),
	}
	views := [operands]core.View{
		operandQ: p.Q, operandK: p.K, operandV: p.V, operandDOut: d.Out, operandOut: p.Out, operandDQ: d.Q, operandDK: d.K, operandDV: d.V,
		operandLogSumExp: p.LogSumExp, operandBias: p.Bias, operandDBias: d.Bias,
	}
	rows, even := p.Out.Rank-2, true
	var batches [operands]layout.Layout
	for i, v := range views {
		if !v.Present() {
			continue
		}
		o, size := &args.operands[i], v.Type.Size()
		o.data, o.step = v.Ptr(), v.Stride[rows]*size
		if rows > 0 {
			batches[i] = layout.Coalesce(v.Leading(v.Rank - rows + 1))
			o.batchStep, o.headStep, even = batches[i].Stride[0]*size, v.Stride[rows-1]*size, even && batches[i].Rank == 1
		}
	}
	if !even {
		var offsets []int32
		for batch := range p.Items() / p.Heads {
			for i, l := range batches {
				offset := 0
				if views[i].Present() {
					offset = (l.Item(0, batch).Offset - l.Offset) * views[i].Type.Size()
				}
				offsets = append(offsets, int32(offset), int32(offset>>32))
			}
		}
		args.batchOffsets = core.Constant(c, offsets).Ptr()
	}
	return args
}
