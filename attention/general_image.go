// Code generated from general.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: f17035207388d540898167cad7cd31aed44e688070306718ba57a247cedb41b5

//go:build !cpuonly

package attention

import _ "embed"

//go:embed general.fatbin
var generalImage []byte

func init() { generalKernels.Image = generalImage }
