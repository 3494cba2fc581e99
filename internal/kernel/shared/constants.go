package shared

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/num"
)

// constants declares those of a named type as an enum, and the others one by one.
func (h *header) constants(decl *ast.GenDecl, enumName string) error {
	var enum *types.Named
	var members strings.Builder
	for _, spec := range decl.Specs {
		for _, name := range spec.(*ast.ValueSpec).Names {
			c := h.info.Defs[name].(*types.Const)
			kind, err := scalar(c.Type())
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			named, ok := c.Type().(*types.Named)
			if !ok {
				h.printf("constexpr %s %s = %s;\n", kind, constantName(c), literal(c.Val()))
				continue
			}
			if enum == nil {
				enum = named
				fmt.Fprintf(&members, "enum %s : %s {\n", cmp.Or(enumName, upperFirst(named.Obj().Name())), kind)
			} else if named != enum {
				return fmt.Errorf("%s is not a %v, as the constants before it are", name, enum)
			}
			fmt.Fprintf(&members, "  %s = %s,\n", constantName(c), literal(c.Val()))
		}
	}
	if enum != nil {
		h.printf("%s};\n", &members)
	}
	return nil
}

func constantName(c *types.Const) string {
	name := c.Name()
	if named, ok := c.Type().(*types.Named); ok {
		if rest := strings.TrimPrefix(name, lowerFirst(named.Obj().Name())); rest != "" && rest == upperFirst(rest) {
			name = rest
		}
	}
	return "k" + upperFirst(name)
}

func literal(v constant.Value) string {
	if v.Kind() == constant.String {
		return constant.StringVal(v)
	}
	if v.Kind() == constant.Float {
		f, _ := constant.Float64Val(v)
		return strconv.FormatFloat(f, 'g', -1, 64)
	}
	return v.ExactString()
}

// table declares the macro that lists the rows of a table.
func (h *header) table(spec *ast.ValueSpec) error {
	rows := h.elements(spec.Names[0])
	if len(spec.Names) > 1 || len(rows) == 0 {
		return errors.New("a shared variable must be one slice literal")
	}
	h.printf("#define %s(X)", macroName(spec.Names[0].Name))
	for _, row := range rows {
		calls := []string{""}
		fields, _ := h.info.TypeOf(row).Underlying().(*types.Struct)
		if fields == nil || len(h.elements(row)) != fields.NumFields() {
			return fmt.Errorf("a row of %s is not a struct literal with all its fields", spec.Names[0])
		}
		for _, field := range h.elements(row) {
			values, err := h.values(field)
			if err != nil {
				return err
			}
			var longer []string
			for _, call := range calls {
				for _, value := range values {
					longer = append(longer, call+", "+value)
				}
			}
			calls = longer
		}
		for _, call := range calls {
			h.printf(" \\\n  X(%s)", call[len(", "):])
		}
	}
	h.printf("\n")
	return nil
}

// elements returns those of a composite literal, or of the one that initialises a variable.
func (h *header) elements(e ast.Expr) []ast.Expr {
	switch e := e.(type) {
	case *ast.CompositeLit:
		return e.Elts
	case *ast.SelectorExpr:
		return h.elements(e.Sel)
	case *ast.Ident:
		return h.elements(h.initial[h.info.ObjectOf(e)])
	}
	return nil
}

// values returns the CUDA text of a constant, or that of each element of a slice.
func (h *header) values(e ast.Expr) ([]string, error) {
	if tv := h.info.Types[e]; tv.Value != nil {
		if is(tv.Type, "num", "Type") {
			t, _ := constant.Int64Val(tv.Value)
			return []string{num.Type(t).String()}, nil
		}
		if name, ok := e.(*ast.Ident); ok && tv.Value.Kind() == constant.Int {
			if _, isEnum := tv.Type.(*types.Named); isEnum {
				return []string{constantName(h.info.Uses[name].(*types.Const))}, nil
			}
		}
		return []string{literal(tv.Value)}, nil
	}
	var all []string
	for _, element := range h.elements(e) {
		values, err := h.values(element)
		if err != nil {
			return nil, err
		}
		all = append(all, values...)
	}
	if all == nil {
		return nil, fmt.Errorf("%s is neither a constant nor a slice of them", types.ExprString(e))
	}
	return all, nil
}
