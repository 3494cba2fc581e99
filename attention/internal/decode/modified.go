package decode

import (
	"github.com/edgewise-go/edgewise/attention/internal/modify"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/kernel/jit"
)

var modifiedKernels jit.Template

//cuda:shared
type modifiedArgs struct {
	plain  decodeArgs
	modify modify.Args
}

func (p *call) launchModified(c *core.Call, l launch, plain decodeArgs) {
	filling, gain := p.Modify.Filling(expr.Want{}, p.Out.Type.Compute(), l.tensorCores)
	core.Launch(c, modifiedKernels.Module(filling), "modified_decode_"+l.name, l.grid, modifiedArgs{plain, p.ModifyArgs(c, gain)})
}
