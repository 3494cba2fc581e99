package shared

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// layouts declares the assertions for a struct or, if it is generic, for its instance
// with each of the given types.
func (h *header) layouts(name types.Object, arguments []string) error {
	if len(arguments) == 0 {
		return h.layout(name.Name(), name.Type())
	}
	for _, argument := range arguments {
		t, err := types.Eval(h.fset, name.Pkg(), token.NoPos, name.Name()+"["+argument+"]")
		if err == nil {
			err = h.layout(name.Name()+"_"+argument, t.Type)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// layout declares the assertions that SAME_LAYOUT applies to a CUDA struct S.
func (h *header) layout(name string, t types.Type) error {
	if _, ok := t.Underlying().(*types.Struct); !ok {
		return fmt.Errorf("%s is not a struct: for an enum, share the constants", name)
	}
	if named, ok := t.(*types.Named); ok && named.TypeParams().Len() > named.TypeArgs().Len() {
		return fmt.Errorf("%s is generic: list its type arguments after the directive", name)
	}
	h.printf("template <class S> struct go_%s {\n", name)
	if err := h.field("", 0, t); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	h.printf("  static_assert(sizeof(S) == %d, \"the size differs from Go's\");\n};\n", sizes.Sizeof(t))
	return nil
}

// field asserts on each scalar of the field at path. Of an array it takes the size
// and the first element.
func (h *header) field(path string, offset int64, t types.Type) error {
	switch u := t.Underlying().(type) {
	case *types.Struct:
		fields := slices.Collect(u.Fields())
		for i, at := range sizes.Offsetsof(fields) {
			inner := strings.TrimPrefix(path+"."+lowerFirst(fields[i].Name()), ".")
			if fields[i].Name() == "_" {
				continue
			}
			if fields[i].Embedded() {
				inner = path
			}
			if err := h.field(inner, offset+at, fields[i].Type()); err != nil {
				return err
			}
		}
		return nil
	case *types.Array:
		h.printf("  GO_ARRAY(%s, %d, %d);\n", path, u.Len(), sizes.Sizeof(t))
		return h.field(path+"[0]", offset, u.Elem())
	}
	kind, err := scalar(t)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	h.printf("  GO_FIELD(%s, %d, %s);\n", path, offset, kind)
	return nil
}
