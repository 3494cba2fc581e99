//go:build !linux

package simd

import (
	"slices"
	"testing"
)

func fenced[T any](_ *testing.T, s []T, _ bool) []T { return slices.Clone(s) }
