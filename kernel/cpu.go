package kernel

import (
	"reflect"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// checkTwin runs on a GPU too, where it tells a float32 from an int32, as sizes cannot.
func checkTwin(twin any, args []argument) error {
	if twin == nil {
		return nil
	}
	f := reflect.TypeOf(twin)
	switch {
	case f.Kind() != reflect.Func || f.IsVariadic() || f.NumOut() > 0 || reflect.ValueOf(twin).IsNil():
		return errs.Argument("the twin is a %v, and must be a function with fixed parameters and no result", f)
	case f.NumIn() != len(args):
		return errs.Argument("%d arguments are given, and the twin takes %d", len(args), f.NumIn())
	}
	for i, a := range args {
		a.tensor = core.View{} // Its elements may be on a GPU.
		switch given, want := a.forTwin(), f.In(i); {
		case !given.IsValid() && want.Kind() != reflect.Slice:
			return errs.Argument("%s is nil, and the twin takes %v", a.name, want)
		case given.IsValid() && given.Type() != want:
			return errs.Argument("%s is %v, and the twin takes %v", a.name, given.Type(), want)
		}
	}
	return nil
}

// forTwin returns a as the twin takes it, or for nil the zero Value.
func (a *argument) forTwin() reflect.Value {
	if a.elements == nil {
		return a.value
	}
	return reflect.ValueOf(a.elements(a.tensor, a.form))
}

func onCPU(c *core.Call, twin any, shape launchShape, args []argument) error {
	if twin == nil {
		return errs.Argument("the handle is on the CPU, and the kernel has no twin")
	}
	if shape.empty() {
		return nil
	}
	f := reflect.ValueOf(twin)
	c.RunTwin(func() {
		values := make([]reflect.Value, len(args))
		for i := range args {
			if values[i] = args[i].forTwin(); !values[i].IsValid() {
				values[i] = reflect.Zero(f.Type().In(i))
			}
		}
		f.Call(values)
	})
	return nil
}
