package faults_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/train"
)

// Most methods take no handle, and so are in no table. The types of all operands and results
// have theirs called on nil, on the zero value and after Close.
func TestNoMethodPanics(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		h := open(c, c.H.Backend())
		closed := []any{must(h.Event()), must(h.Capture(func(*handle.Handle) error { return nil })), h, new(dist.Group), new(train.Predictor), small}
		for _, call := range calls {
			if call.kind == program {
				continue
			}
			s := newScene(c, call, c.H)
			for _, o := range s.operands {
				o.replace = func(value any) any {
					closed = append(closed, value)
					return value
				}
			}
			c.Must(s.run(c.H))
			closed = append(closed, s.results...)
			s.close()
		}
		c.Must(h.Close())
		seen := map[reflect.Type]bool{}
		for _, value := range closed {
			if of := reflect.TypeOf(value); of != nil && of.Kind() == reflect.Pointer && !seen[of] && ours(of) {
				seen[of] = true
				callMethods(c, "nil", reflect.Zero(of))
				callMethods(c, "zero", reflect.New(of.Elem()))
				callMethods(c, "closed", reflect.ValueOf(value))
			}
		}
	})
}

// gonumMethods implement gonum's interfaces, which return no error and panic by contract.
var gonumMethods = []string{"DoNonZero", "DoRowNonZero", "DoColNonZero", "MulVecTo"}

// callMethods calls each method of v with zero values, but for the handle.
func callMethods(c *gputest.Case, what string, v reflect.Value) {
	for i := range v.NumMethod() {
		if slices.Contains(gonumMethods, v.Type().Method(i).Name) {
			continue
		}
		method := v.Method(i)
		var args []reflect.Value
		for k := range method.Type().NumIn() {
			switch of := method.Type().In(k); {
			case of == reflect.TypeOf(c.H):
				args = append(args, reflect.ValueOf(c.H))
			case !method.Type().IsVariadic() || k < method.Type().NumIn()-1:
				args = append(args, reflect.Zero(of))
			}
		}
		func() {
			defer func() {
				if cause := recover(); cause != nil {
					c.Errorf("%s of a %s %v panics: %v", v.Type().Method(i).Name, what, v.Type(), cause)
				}
			}()
			method.Call(args)
		}()
	}
}
