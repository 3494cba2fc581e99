package faults_test

import (
	"os"

	"github.com/edgewise-go/edgewise/kernel"
)

var usersPTX = must(os.ReadFile("../../../kernel/testdata/kernels.ptx"))

// axpb returns a user's kernel, which sets y = a·x + b.
func (s *scene) axpb() *kernel.Kernel {
	return portable(s, s.ask(input, func() (any, any) {
		module := kernel.NewModule(usersPTX)
		return module.Kernel("axpb", func(y []f32, a f32, x, b []f32, _ int32) {
			for i := range y {
				y[i] = a*x[i] + b[i]
			}
		}), module
	}).(*kernel.Kernel))
}

var oneBlock = kernel.Config{Grid: []int{1}, Block: []int{n}}

var kernelCalls = []call{
	one("kernel.Kernel.Launch", func(s *scene) error {
		return s.axpb().Launch(s.h, oneBlock, kernel.Out(s.out(n)), f32(2), kernel.In(s.in(n)), kernel.In(s.in(n)), int32(n))
	}),
	one("kernel.Kernel.Launch: in place", func(s *scene) error {
		y := s.out(n)
		return s.axpb().Launch(s.h, oneBlock, kernel.InOut(y), f32(2), kernel.In(s.in(n)), kernel.In(y), int32(n))
	}),
}
