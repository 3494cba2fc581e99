package recipe

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strconv"
	"testing"
)

func defaultsOf(t *testing.T, m *Model) Settings {
	t.Helper()
	s, err := Defaults(m.Name)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEveryModelIsComplete(t *testing.T) {
	for _, m := range Models {
		defaultsOf(t, m)
		if ModelNamed(m.Name) != m || m.Targets == nil || m.Edges.Form == 0 || m.network.float32 == nil || m.network.bfloat16 == nil {
			t.Errorf("%+v lacks a part, or has the name of another", m)
		}
		if m.Sampled && !m.Takes(Nodes) {
			t.Errorf("%s takes data that cannot be sampled", m.Name)
		}
		for _, name := range m.settings {
			if !slices.ContainsFunc(Fields, func(f Field) bool { return f.Optional && f.Name == name }) {
				t.Errorf("%s has %s, which is no optional setting", m.Name, name)
			}
		}
	}
}

func TestEveryBoundHolds(t *testing.T) {
	for _, f := range Fields {
		m := ModelNamed(Names(func(m *Model) bool { return m.Has(f) })[0])
		for tag, past := range map[string]float64{"min": -1, "max": 1, "above": 0, "below": 0} {
			text, ok := f.field.Tag.Lookup(tag)
			if !ok {
				continue
			}
			bound, err := strconv.ParseFloat(text, 64)
			if err != nil {
				t.Fatalf("%s: %v", f.Name, err)
			}
			within := map[string]float64{"min": bound, "max": bound, "above": math.Nextafter(bound, 1), "below": math.Nextafter(bound, 0)}[tag]
			for value, allowed := range map[float64]bool{within: true, bound + past: false} {
				s := defaultsOf(t, m)
				f.Value(&s).Set(reflect.ValueOf(value).Convert(f.field.Type))
				if err := f.Check(s); (err == nil) != allowed {
					t.Errorf("%s of %v gives %v", f.Name, value, err)
				}
			}
		}
	}
}

func TestTheStoredForm(t *testing.T) {
	const want = `{"model":"gat","dtype":"f32","seed":1,"scaling":"auto","layers":2,"hidden":8,"heads":8,"bases":0,"aggregator":"",` +
		`"dropout":0.6,"optimizer":"adam","rate":0.005,"weight-decay":0.0005,"schedule":"constant","clip":0,"epochs":500,"patience":0,"batch":0,"folds":0}`
	s := defaultsOf(t, &gat)
	if got, err := json.Marshal(s); err != nil || string(got) != want {
		t.Errorf("got %s and %v", got, err)
	}
	var read Settings
	if err := json.Unmarshal([]byte(want), &read); err != nil || read != s {
		t.Errorf("got %+v and %v", read, err)
	}
}
