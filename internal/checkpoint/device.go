package checkpoint

import (
	"fmt"
	"strings"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// Arrays names tensors of any element type on a device. It borrows them.
type Arrays map[string]core.Array

// Add gives a dense.Tensor a name in a.
func Add[T num.Elem, P core.TensorOf[T]](a Arrays, name string, t *P) {
	array := core.Unwrap(t)
	if _, taken := a[name]; taken {
		array = core.Array{Err: errs.Argument("two tensors have this name")}
	}
	a[name] = array
}

// AddAll adds the tensors of a map, with a prefix to their names.
func AddAll[T num.Elem, P core.TensorOf[T]](a Arrays, prefix string, tensors map[string]*P) {
	for name, t := range tensors {
		Add(a, prefix+name, t)
	}
}

// Gather waits for the queued work and returns copies of the arrays.
func (a Arrays) Gather(s *core.Stream) (map[string]tensorfile.Tensor, error) {
	tensors := make(map[string]tensorfile.Tensor, len(a))
	err := core.Do(s, "saving tensors", func(c *core.Call) error {
		c.Immediate("a download")
		for _, name := range sortedKeys(a) {
			src := pointwise.Packed(c, c.In(name, a[name]))
			if c.Wait(); c.Err() == nil {
				tensors[name] = transfers[src.Type].download(c, src)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return tensors, nil
}

const restoring = "restoring tensors"

// Restore overwrites each array with the tensor of its name, converting between
// float types. A missing, extra or misshapen tensor is an error that changes nothing,
// and so is an element that is too large for its array's type.
func (a Arrays) Restore(s *core.Stream, tensors map[string]tensorfile.Tensor) error {
	return core.Do(s, restoring, func(c *core.Call) error {
		c.Immediate("restoring")
		c.Fail(checkNames(a, tensors))
		names := sortedKeys(a)
		packed, staging := make([]core.View, len(a)), pointwise.NewStaging(c)
		for i, name := range names {
			dst, src := c.In(name, a[name]), tensors[name]
			c.Distinct(dst)
			c.Fail(checkFit(name, dst.Layout, dst.Type, src.Shape, src.Type))
			if c.Err() == nil {
				c.Fail(src.CheckRange(name, dst.Type))
			}
			packed[i] = staging.Out(dst, dst.Type)
		}
		for i := 0; i < len(names) && c.Err() == nil; i++ {
			transfers[packed[i].Type].upload(c, packed[i], tensors[names[i]])
		}
		staging.Finish()
		return nil
	})
}

func checkNames[V any](a Arrays, tensors map[string]V) error {
	missing, extra := absent(a, tensors), absent(tensors, a)
	switch {
	case missing != "" && extra != "":
		return errs.Argument("the file lacks %s, and has %s, for which there is no place", missing, extra)
	case missing != "":
		return errs.Argument("the file lacks %s", missing)
	case extra != "":
		return errs.Argument("the file has %s, for which there is no place", extra)
	}
	return nil
}

// absent lists the first few names of a that b lacks.
func absent[A, B any](a map[string]A, b map[string]B) string {
	const most = 4
	var names []string
	for _, name := range sortedKeys(a) {
		if _, ok := b[name]; !ok {
			names = append(names, fmt.Sprintf("%.200q", name))
		}
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func checkFit(name string, want layout.Layout, wantType num.Type, shape []int, t num.Type) error {
	switch l := layout.RowMajor(shape...); {
	case !want.SameShape(l):
		return errs.Shape("%s is %v in the file, want %v", name, l, want)
	case (wantType == num.Int32) != (t == num.Int32):
		return errs.Argument("%s is %v in the file, want %v", name, t, wantType)
	}
	return nil
}

// transfer moves a tensor whose element type is known only at run time.
type transfer interface {
	download(c *core.Call, src core.View) tensorfile.Tensor
	upload(c *core.Call, dst core.View, src tensorfile.Tensor)
}

var transfers = []transfer{
	num.Float32: typed[float32]{}, num.Float64: typed[float64]{}, num.Float16: typed[half.Float16]{}, num.BFloat16: typed[half.BFloat16]{}, num.Int32: typed[int32]{},
}

type typed[T num.Elem] struct{}

func (typed[T]) download(c *core.Call, src core.View) tensorfile.Tensor {
	values := make([]T, src.Len())
	core.Download(c, values, src)
	return tensorfile.New(values, src.Dims()...)
}

func (typed[T]) upload(c *core.Call, dst core.View, src tensorfile.Tensor) {
	core.Upload(c, dst, tensorfile.Values[T](src))
}
