package attention

import (
	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
)

const (
	tileOperands     = 11
	statisticsFloats = 2 * tiling.Side
)

// tileArgs is the twin of the kernels' TileArgs.
type tileArgs struct {
	maps              [4]cuda.TensorMap
	byQueries, byKeys itineraryArgs
	operands          [tileOperands]struct {
		data                      cuda.Ptr
		batchStep, headStep, step int
	}
	batchOffsets                     cuda.Ptr
	dropout                          dropoutArgs
	scratch                          cuda.Ptr
	keyHeads                         divisor
	keyItems, group                  int32
	queries, keys, width, valueWidth int32
	scale                            float32
	_                                [12]byte // to a multiple of 64
}

// prepareTiles chooses the kernel for a problem whose matrices are in packs, and describes it.
func (p *problem) prepareTiles(c *core.Call, of pass, d *gradients) (tileKernel, tileArgs) {
	args, gpu := p.tileArgs(c, d), c.GPU()
	k, _ := p.tileKernel(gpu, of, false)
	if !k.general && tileTarget(c) == 90 && (p.mask.ragged(c) || !args.mapOperands(c, [...]core.View{p.q, p.k, p.v, d.out})) {
		k, _ = p.tileKernel(gpu, of, true)
	}
	return k, args
}

type raggedKey struct{}

// ragged tells whether rows must be zeroed singly, which the copy engine cannot do.
func (m *Mask) ragged(c *core.Call) bool {
	tiles := m.tiled(c, false)
	ragged, _ := deriveWith(c, m, raggedKey{}, func(*core.Call) (bool, []core.Array) { return tiles.Ragged(), nil })
	return ragged
}

// mapOperands describes the first operands to the copy engine, if it can take them.
func (args *tileArgs) mapOperands(c *core.Call, views [4]core.View) bool {
	const stepLimit = 1 << 40
	for i, v := range views {
		if !v.Present() {
			continue
		}
		o := args.operands[i]
		shape, steps := [4]int{v.Size(-1), v.Size(-2), headsOf(v), v.Leading(2).Len() / headsOf(v)}, [3]int{o.step, o.headStep, o.batchStep}
		for axis, step := range steps {
			if shape[axis+1] == 1 {
				steps[axis] = 16
			} else if step == 0 || step >= stepLimit || args.batchOffsets != 0 {
				return false
			}
		}
		var err error
		args.maps[i], err = c.GPU().MapHalves(o.data, shape, steps, tiling.Side)
		c.Fail(err)
	}
	return true
}

// tileArgs describes a problem whose matrices are in packs.
func (p *problem) tileArgs(c *core.Call, d *gradients) tileArgs {
	args := tileArgs{
		dropout: p.dropoutArgs(), keyHeads: divisorOf(p.keyHeads), keyItems: int32(p.items() / p.group()), group: int32(p.group()),
		queries: int32(p.queries), keys: int32(p.keys), width: int32(p.q.Size(-1)), valueWidth: int32(p.v.Size(-1)), scale: float32(p.scale),
	}
	views := [tileOperands]core.View{p.q, p.k, p.v, d.out, p.out, d.q, d.k, d.v, p.logSumExp, p.bias, d.bias}
	rows, even := p.out.Rank-2, true
	var batches [tileOperands]layout.Layout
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
		for batch := range p.items() / p.heads {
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
