package api_test

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// features lists what a program can rely on in a package, a line for each thing, in the
// manner of the api folder of the Go tree. A change is compatible if no line goes.
func features(p *types.Package) []string {
	w := &walker{pkg: p}
	for _, name := range p.Scope().Names() {
		object := p.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		switch object := object.(type) {
		case *types.Const:
			w.add("const %s %s = %s", name, w.format(object.Type()), object.Val().ExactString())
		case *types.Var:
			w.add("var %s %s", name, w.format(object.Type()))
		case *types.Func:
			w.add("func %s%s%s", name, w.typeParams(object.Signature().TypeParams()), w.signature(object.Signature()))
		case *types.TypeName:
			if named, ok := object.Type().(*types.Named); ok {
				w.addType(name, named)
			} else {
				w.add("type %s = %s", name, w.format(types.Unalias(object.Type())))
			}
		}
	}
	return w.lines
}

type walker struct {
	pkg   *types.Package
	lines []string
}

func (w *walker) add(format string, args ...any) {
	w.lines = append(w.lines, "pkg "+strings.TrimPrefix(w.pkg.Path(), module)+", "+fmt.Sprintf(format, args...))
}

func (w *walker) addType(name string, t *types.Named) {
	head := "type " + name + w.typeParams(t.TypeParams())
	ofValue, ofPointer := types.NewMethodSet(t), types.NewMethodSet(types.NewPointer(t))
	switch u := t.Underlying().(type) {
	case *types.Interface:
		if slices.ContainsFunc(slices.Collect(u.Methods()), func(m *types.Func) bool { return !m.Exported() }) {
			w.add("%s interface, unexported methods", head) // Users cannot implement it, so it can grow.
		} else {
			w.add("%s %s", head, w.format(u))
		}
	case *types.Struct:
		w.add("%s struct", head)
		for field := range u.Fields() {
			if field.Exported() && field.Embedded() {
				w.add("%s struct, embedded %s", head, w.format(field.Type()))
			} else if field.Exported() {
				w.add("%s struct, %s %s", head, field.Name(), w.format(field.Type()))
			}
		}
		if w.pkg.Name()+"."+name == "blas.Problem" { // It alone may be written without keys.
			var names []string
			for field := range u.Fields() {
				names = append(names, field.Name())
			}
			w.add("%s struct, unkeyed {%s}", head, strings.Join(names, ", "))
		}
	default:
		w.add("%s %s", head, w.format(u))
	}
	w.addMethods(name, ofValue, func(*types.Func) bool { return true })
	w.addMethods("*"+name, ofPointer, func(m *types.Func) bool { return ofValue.Lookup(m.Pkg(), m.Name()) == nil })
}

// addMethods leaves out those that an embedded field brings, which has a line already.
func (w *walker) addMethods(receiver string, set *types.MethodSet, wanted func(*types.Func) bool) {
	for selection := range set.Methods() {
		if m := selection.Obj().(*types.Func); m.Exported() && len(selection.Index()) == 1 && wanted(m) {
			w.add("method (%s) %s%s", receiver, m.Name(), w.signature(m.Signature()))
		}
	}
}

func (w *walker) typeParams(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	var parts []string
	for p := range list.TypeParams() {
		parts = append(parts, p.Obj().Name()+" "+w.format(p.Constraint()))
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func (w *walker) signature(s *types.Signature) string {
	return strings.TrimPrefix(w.format(s), "func")
}

// format names another package by its path, less the module's.
func (w *walker) format(t types.Type) string {
	return types.TypeString(unnamed(t), func(p *types.Package) string {
		if p == w.pkg {
			return ""
		}
		return strings.TrimPrefix(p.Path(), module)
	})
}

// unnamed drops the names of a function's parameters and results, which are free to change.
func unnamed(t types.Type) types.Type {
	s, ok := t.(*types.Signature)
	if !ok {
		return t
	}
	strip := func(tuple *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range tuple.Variables() {
			vars = append(vars, types.NewParam(0, nil, "", unnamed(v.Type())))
		}
		return types.NewTuple(vars...)
	}
	return types.NewSignatureType(nil, nil, nil, strip(s.Params()), strip(s.Results()), s.Variadic())
}
