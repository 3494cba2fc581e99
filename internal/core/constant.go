package core

import (
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Constant returns a copy of src for the call's work to read and never write.
// Unlike an [Upload], it costs a replay nothing.
func Constant[T num.Elem](c *Call, src []T) View {
	if c.capture != nil && c.err == nil {
		return c.constant(View{Layout: layout.RowMajor(len(src)), Type: num.TypeOf[T]()}, as[byte](src))
	}
	v := c.Scratch(num.TypeOf[T](), len(src))
	Upload(c, v, src)
	return v
}
