package kernel

import (
	"reflect"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// argument is one that a call has checked: a tensor that it holds, a value, or with neither, nil.
type argument struct {
	name string
	passing
	tensor core.View
	value  reflect.Value
}

// holdArguments checks args, holds their tensors, and declares those that are written.
func holdArguments(c *core.Call, args []any) []argument {
	held := make([]argument, len(args))
	for i, arg := range args {
		a := &held[i]
		a.name = "argument " + strconv.Itoa(i+1)
		switch arg := arg.(type) {
		case nil:
		case Operand:
			a.passing, a.tensor = arg.passing, c.In(a.name, arg.array)
			c.Fail(a.checkTensor())
		default:
			a.value = reflect.ValueOf(arg)
			c.Fail(checkPlain(a.name, a.value.Type()))
		}
	}
	for i := range held {
		if held[i].access != reads {
			declareWrite(c, &held[i], held)
		}
	}
	return held
}

func (a *argument) checkTensor() error {
	switch v := &a.tensor; {
	case a.elements == nil:
		return errs.Argument("%s is an Operand that was not made by In, Out or InOut", a.name)
	case a.form == contiguous && !v.Contiguous():
		return errs.Argument("%s has the shape %v and the strides %v, which the kernel is not told: use Operand.View or Operand.Strided, or a contiguous copy",
			a.name, v.Dims(), v.Stride[:v.Rank])
	}
	return nil
}

// checkPlain accepts the types whose bytes mean the same to a kernel.
func checkPlain(name string, t reflect.Type) error {
	switch t.Kind() {
	case reflect.Bool, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64, reflect.Uint8, reflect.Uint16,
		reflect.Uint32, reflect.Uint64, reflect.Uintptr, reflect.Float32, reflect.Float64:
		return nil
	case reflect.Int, reflect.Uint:
		return errs.Argument("%s has the type %v: use %[3]v32 for CUDA's int, or %[3]v64 for its long long", name, t, t.Kind())
	case reflect.Array:
		return checkPlain("an element of "+name, t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if err := checkPlain("the field "+field.Name+" of "+name, field.Type); err != nil {
				return err
			}
		}
		return nil
	default:
		return errs.Argument("%s has the type %v, and a kernel takes numbers, structs and arrays of them, and tensors in In, Out or InOut", name, t)
	}
}

func declareWrite(c *core.Call, dst *argument, all []argument) {
	c.Distinct(dst.tensor)
	if dst.access == updates {
		c.Reworks(dst.tensor)
	}
	for i := range all {
		switch other := &all[i]; {
		case other == dst:
		case dst.access == updates && other.access == reads:
			c.InPlace(dst.tensor, other.tensor)
		default:
			c.Distinct(dst.tensor, other.tensor)
		}
	}
}
