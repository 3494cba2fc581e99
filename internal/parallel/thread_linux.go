package parallel

import "syscall"

// Thread returns the id of the calling thread, which is never 0.
func Thread() int64 { return int64(syscall.Gettid()) }
