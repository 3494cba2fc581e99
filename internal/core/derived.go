package core

// Derived caches what is computed from the arrays of an [Origin], such as a plan, without a wait
// for the device. Its owner guards it, and closes it. The zero value is empty.
//
// For arrays that never change it is computed once, and at once even under capture. For those
// that a recording makes it is recorded with them, if that capture asks for it. If not, any other
// capture records its own, and calls outside compute it again after each replay.
type Derived[T interface{ Close() }] struct {
	value   T
	origin  *Origin // of value, or nil if there is none
	version int64   // of the source, when value was computed
}

// Get returns the value for the arrays of source, which c is [Call.After], and calls build
// if there is none. Outside a recording, build allocates from the pool of beside. If c fails
// the value is zero.
func (d *Derived[T]) Get(c *Call, source *Origin, beside Array, build func(c *Call) T) (value T) {
	var capture *recording
	if source.Recorded() {
		capture = c.capture
	}
	switch {
	case c.err != nil:
		return value
	case d.origin != nil && d.origin.Recorded():
		return d.value
	case capture != nil && capture != source.recording:
		d = &c.StandInFor(d, func() StandIn { return new(private[T]) }).(*private[T]).Derived
		if d.origin != nil {
			return d.value
		}
	case d.origin != nil && d.version == source.version():
		c.After("", d.origin)
		return d.value
	}
	made := Derived[T]{version: source.version()}
	c.nested(capture, beside, func(c *Call) error {
		made.value, made.origin = build(c), c.Origin(View{})
		c.Fence()
		return nil
	})
	if c.err != nil {
		return value
	}
	d.Close()
	*d = made
	return d.value
}

// Set gives d a value that the call which made source has computed with it.
func (d *Derived[T]) Set(source *Origin, value T) { *d = Derived[T]{value: value, origin: source} }

// Known tells whether d has held a value.
func (d *Derived[T]) Known() bool { return d.origin != nil }

// Close closes the value.
func (d *Derived[T]) Close() {
	if d.origin != nil {
		d.value.Close()
	}
}

// private is a Derived that belongs to one recording.
type private[T interface{ Close() }] struct{ Derived[T] }

func (*private[T]) Check() error { return nil }
func (*private[T]) Apply(*Call)  {}
