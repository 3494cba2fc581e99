//go:build gpu

package gputest

import "github.com/edgewise-go/edgewise/handle"

var backends = []handle.Backend{handle.CPU, handle.CUDA}
