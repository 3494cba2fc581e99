// Package shared writes the CUDA side of what Go and CUDA have in common.
//
// A Go declaration is shared by the directive
//
//	//cuda:shared
//
// and those of FILE.go appear in the generated header FILE.go.cuh:
//
//   - A constant name becomes kName.
//   - The constants of a named type become an enum of that name, or of the name that
//     follows the directive. They lose the type's name as a prefix, so opAdd is kAdd.
//   - A struct becomes assertions on the name, offset, size and kind of its fields,
//     nested ones included. The CUDA struct is written by hand, for its typed pointers
//     and its methods, and is followed by SAME_LAYOUT(goName, CudaName). A field's name
//     starts in lower case there, and a blank field is padding. The directive of a generic
//     struct lists its type arguments, and an instance is named like mixArgs_float32.
//   - A table of variants, a slice literal of structs of constants, becomes the macro
//     TABLE_NAME(X), which calls X with the fields of each row. A string is written
//     without quotes, and a num.Type as its name. A field that is a slice repeats the
//     row for each element.
package shared

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"strings"
	"unicode"
)

const directive = "//cuda:shared"

// Suffix ends the name of every generated header.
const Suffix = ".go.cuh"

// Headers returns the text of each generated header, by its path from the root.
func (m *Module) Headers() (map[string][]byte, error) {
	headers := map[string][]byte{}
	for _, file := range m.files {
		h := header{Module: m}
		for decl, argument := range sharedIn(file) {
			if err := h.declare(decl, argument); err != nil {
				return nil, fmt.Errorf("%v: %w", m.fset.Position(decl.Pos()), err)
			}
		}
		if name := m.fset.File(file.Pos()).Name(); h.Len() > 0 {
			headers[name+".cuh"] = fmt.Appendf(nil, headerTemplate, path.Base(name), h.Bytes())
		}
	}
	return headers, nil
}

const headerTemplate = `// Code generated from %s by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"
%s`

// sharedIn yields the declarations that have the directive, and what follows it.
func sharedIn(file *ast.File) func(yield func(*ast.GenDecl, string) bool) {
	return func(yield func(*ast.GenDecl, string) bool) {
		for _, d := range file.Decls {
			decl, ok := d.(*ast.GenDecl)
			if !ok || decl.Doc == nil {
				continue
			}
			for _, line := range decl.Doc.List {
				if argument, ok := strings.CutPrefix(line.Text, directive); ok && !yield(decl, strings.TrimSpace(argument)) {
					return
				}
			}
		}
	}
}

// header is the declarations of one generated file.
type header struct {
	*Module
	bytes.Buffer
}

func (h *header) printf(format string, args ...any) { fmt.Fprintf(h, format, args...) }

func (h *header) declare(decl *ast.GenDecl, argument string) error {
	h.printf("\n")
	if decl.Tok == token.CONST {
		return h.constants(decl, argument)
	}
	for _, spec := range decl.Specs {
		var err error
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			err = h.layouts(h.info.Defs[spec.Name], strings.Fields(argument))
		case *ast.ValueSpec:
			err = h.table(spec)
		default:
			err = fmt.Errorf("an %v cannot be shared", decl.Tok)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var sizes = types.SizesFor("gc", "amd64")

// is tells whether t is the named type of a package.
func is(t types.Type, pkg, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == name && named.Obj().Pkg().Name() == pkg
}

// scalar returns the CUDA type of a Go number or boolean.
func scalar(t types.Type) (string, error) {
	basic, _ := t.Underlying().(*types.Basic)
	switch {
	case basic == nil:
	case is(t, "cuda", "Ptr"):
		return "void*", nil
	case basic.Info()&types.IsBoolean != 0:
		return "bool", nil
	case basic.Kind() == types.UntypedInt:
		return "int", nil
	case basic.Kind() == types.Float32:
		return "float", nil
	case basic.Info()&types.IsFloat != 0:
		return "double", nil
	case basic.Info()&types.IsUnsigned != 0:
		return fmt.Sprintf("uint%d_t", 8*sizes.Sizeof(t)), nil
	case basic.Info()&types.IsInteger != 0:
		return fmt.Sprintf("int%d_t", 8*sizes.Sizeof(types.Default(t))), nil
	}
	return "", fmt.Errorf("CUDA has nothing like %v", t)
}

func upperFirst(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

func lowerFirst(name string) string { return strings.ToLower(name[:1]) + name[1:] }

// macroName turns gemmTiles into GEMM_TILES.
func macroName(name string) string {
	var macro []rune
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			macro = append(macro, '_')
		}
		macro = append(macro, unicode.ToUpper(r))
	}
	return string(macro)
}
