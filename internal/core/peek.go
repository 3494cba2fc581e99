package core

// Peek says where a is, or that it is closed. If its elements are on the CPU, it has read
// look at them as they are now. It takes no stream and waits for no work, so it can be
// called from anywhere. Memory is locked meanwhile, so read must make no call.
func (a Array) Peek(read func(View)) string {
	memory.Lock()
	defer memory.Unlock()
	switch b := a.storage.lease.block; {
	case b == nil:
		return "(closed)"
	case b.pool.gpu != nil:
		return "on CUDA"
	case b.recording != nil && !b.recording.ended:
		return "on CPU (being captured)"
	default:
		read(View{Layout: a.Layout, Type: a.Type, block: b})
		return "on CPU"
	}
}
