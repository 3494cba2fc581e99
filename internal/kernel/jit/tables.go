package jit

import (
	"fmt"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/num"
)

//cuda:shared
const (
	maxTables = expr.MaxTables
	tableAxes = expr.TableAxes
)

// Tables are those that a formula reads, for the arguments of a kernel.
//
//cuda:shared
type Tables struct {
	Data  [maxTables]cuda.Ptr
	Sizes [tableAxes]uint32 // by [expr.Axis]
}

// emitAccess returns a block for node i, which is a Size, an Index or a Read. The offset
// that an Index gives is an integer in %at<i>, and is always within the table.
func emitAccess(p *expr.Program, i int, compute num.Type) string {
	n := p.Nodes[i]
	which, offset := int(p.Nodes[n.Args[0]].Value()), "0"
	if n.Op != expr.Size && p.Nodes[n.Args[1]].Op == expr.Index {
		offset = fmt.Sprint("%at", n.Args[1])
	}
	toSingle, fromSingle, fromOffset := "mov.f32", "mov.f32", "mov.b32"
	if compute == num.Float64 {
		toSingle, fromSingle, fromOffset = "cvt.rn.f32.f64", "cvt.f64.f32", "cvt.rn.f64.u32"
	}
	switch n.Op {
	case expr.Size:
		return fmt.Sprintf("cvt.rn.%v.u32 %%v%d, %%size%d;\n", compute, i, which)
	case expr.Index:
		// Adding 2²³ leaves a whole number in the low bits, at four times the rate of a
		// conversion. Whatever is not in [0, 2²³) gives a larger unsigned number.
		return fmt.Sprintf(`{
.reg .b32 %%index, %%last;
%[1]s %%index, %%v%[2]d;
add.rn.f32 %%index, %%index, 0f4B000000;
sub.u32 %%index, %%index, 0x4B000000;
sub.u32 %%last, %%size%[3]d, 1;
min.u32 %%index, %%index, %%last;
mad.lo.u32 %%at%[4]d, %[5]s, %%size%[3]d, %%index;
%[6]s %%v%[4]d, %%at%[4]d;
}
`, toSingle, n.Args[2], which, i, offset, fromOffset)
	}
	return fmt.Sprintf(`{
.reg .b64 %%address;
.reg .f32 %%element;
mad.wide.u32 %%address, %s, 4, %%table%d;
ld.global.f32 %%element, [%%address];
%s %%v%d, %%element;
}
`, offset, which, fromSingle, i)
}
