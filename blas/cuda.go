package blas

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

func gemmCUDA(call *core.Call, _ product) { call.Fail(errs.Device("there is no GPU kernel")) }
