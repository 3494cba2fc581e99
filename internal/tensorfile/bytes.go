package tensorfile

// Bytes returns the memory of t's elements, which it shares.
func (t Tensor) Bytes() []byte { return t.data }
