package hostcsr_test

import (
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
)

func TestBipartite(t *testing.T) {
	m, err := hostcsr.FromCOO(2, 3, []int32{0, 1}, []int32{2, 0}, []float32{5, 7})
	if err != nil {
		t.Fatal(err)
	}
	want := hostcsr.TypedEdges{
		Sources: 5, Targets: 5, Relations: 2, Source: []int32{4, 2, 0, 1}, Target: []int32{0, 1, 4, 2}, Relation: []int32{0, 0, 1, 1},
		NodeType: []int32{0, 0, 1, 1, 1}, Weight: []float64{5, 7, 5, 7},
	}
	if got, err := hostcsr.Bipartite(m); err != nil || !reflect.DeepEqual(got, want) || got.Check() != nil {
		t.Errorf("got %+v and %v, want %+v", got, err, want)
	}
	if _, err := hostcsr.Bipartite[float32](nil); !errors.Is(err, errs.ErrArgument) {
		t.Errorf("a nil matrix gives %v", err)
	}
}

func TestTypedEdgesRefuseListsThatDoNotFit(t *testing.T) {
	for want, edit := range map[string]func(*hostcsr.TypedEdges){
		"0 relations and":    func(e *hostcsr.TypedEdges) { e.Relations = 1 },
		"Relations is 0":     func(e *hostcsr.TypedEdges) { e.Relation = []int32{0} },
		"2 times":            func(e *hostcsr.TypedEdges) { e.Time = []float64{1, 2} },
		"the time NaN":       func(e *hostcsr.TypedEdges) { e.Time = []float64{math.NaN()} },
		"the time +Inf":      func(e *hostcsr.TypedEdges) { e.Time = []float64{math.Inf(1)} },
		"1 types for 2":      func(e *hostcsr.TypedEdges) { e.NodeType = []int32{0} },
		"the first 3":        func(e *hostcsr.TypedEdges) { e.NodeType, e.Targets = []int32{0, 0}, 3 },
		"NodeType[1] is -1":  func(e *hostcsr.TypedEdges) { e.NodeType = []int32{0, -1} },
		"goes from 2 to 1 i": func(e *hostcsr.TypedEdges) { e.Source[0] = 2 },
	} {
		e := hostcsr.TypedEdges{Sources: 2, Targets: 2, Source: []int32{0}, Target: []int32{1}}
		if err := e.Check(); err != nil {
			t.Fatal(err)
		}
		edit(&e)
		if err := e.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
