package parallel

import "golang.org/x/sys/windows"

// Thread returns the id of the calling thread, which is never 0.
func Thread() int64 { return int64(windows.GetCurrentThreadId()) }
