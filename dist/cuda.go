package dist

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/driver/nccl"
)

type overNCCL struct{ communicator *nccl.Communicator }

var ncclOps = [...]nccl.Op{Sum: nccl.Sum, Max: nccl.Max, Min: nccl.Min}

func (t overNCCL) allReduce(c *core.Call, dst, x core.View, op Op) {
	queueUnlessEmpty(c, x, func(s cuda.Stream) error {
		return t.communicator.AllReduce(s, dst.Ptr(), x.Ptr(), x.Len(), x.Type, ncclOps[op])
	})
}

func (t overNCCL) broadcast(c *core.Call, x core.View, root int) {
	queueUnlessEmpty(c, x, func(s cuda.Stream) error {
		return t.communicator.Broadcast(s, x.Ptr(), x.Len()*x.Type.Size(), root)
	})
}

func (t overNCCL) allGather(c *core.Call, dst, x core.View) {
	queueUnlessEmpty(c, x, func(s cuda.Stream) error {
		return t.communicator.AllGather(s, dst.Ptr(), x.Ptr(), x.Len()*x.Type.Size())
	})
}

func queueUnlessEmpty(c *core.Call, x core.View, work func(cuda.Stream) error) {
	if x.Len() > 0 {
		c.Queue(work)
	}
}
