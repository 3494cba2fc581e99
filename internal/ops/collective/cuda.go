package collective

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/driver/nccl"
)

type overNCCL struct{ communicator *nccl.Communicator }

var ncclOps = [...]nccl.Op{Sum: nccl.Sum, Max: nccl.Max, Min: nccl.Min}

func (t overNCCL) AllReduce(c *core.Call, dst, x core.View, op Op) {
	queueUnlessEmpty(c, x, func(s cuda.Stream) error {
		return t.communicator.AllReduce(s, dst.Ptr(), x.Ptr(), x.Len(), x.Type, ncclOps[op])
	})
}

func (t overNCCL) Broadcast(c *core.Call, x core.View, root int) {
	queueUnlessEmpty(c, x, func(s cuda.Stream) error {
		return t.communicator.Broadcast(s, x.Ptr(), x.Len()*x.Type.Size(), root)
	})
}

func (t overNCCL) AllGather(c *core.Call, dst, x core.View) {
	queueUnlessEmpty(c, x, func(s cuda.Stream) error {
		return t.communicator.AllGather(s, dst.Ptr(), x.Ptr(), x.Len()*x.Type.Size())
	})
}

func (t overNCCL) AllToAll(c *core.Call, dst core.View, receives []int, x core.View, sends []int) {
	span := func(v core.View) nccl.Span { return nccl.Span{Ptr: v.Ptr(), Bytes: v.Len() * v.Type.Size()} }
	c.Queue(func(s cuda.Stream) error {
		return t.communicator.AllToAll(s, parts(dst, receives, span), parts(x, sends, span))
	})
}

func queueUnlessEmpty(c *core.Call, x core.View, work func(cuda.Stream) error) {
	if x.Len() > 0 {
		c.Queue(work)
	}
}
